"""The last request of the top levels: cancel a set of bookings whose refunds reach two totals."""

from collections.abc import Collection
from copy import deepcopy

from simplebench.kinds.agent.desk.policy import Policy
from simplebench.kinds.agent.desk.records import Account, Booking
from simplebench.kinds.agent.desk.wording import TOTALS_REASON
from simplebench.kinds.rng import Rng

DRAWS = 8


class RefundTotals:
    """Each cancellation raises the fees of later ones, so neither total can be solved alone."""

    def __init__(self, rng: Rng, policy: Policy, account: Account) -> None:
        self.policy, self.before = policy, account
        groups: dict[str, list[Booking]] = {"card": [], "credit": []}
        for booking in account.active():
            if policy.cancellation_fee(account, booking, TOTALS_REASON) is not None:
                groups[policy.refund_destination(booking)].append(booking)
        self.eligible = {booking.id for group in groups.values() for booking in group}
        ids = {booking.id for group in groups.values() for booking in _ordinary_half(rng, group)}
        # This is one right outcome. Any other set with the same totals is right too.
        self.example = self._after_cancelling(ids)
        self.totals = self._totals(self.example)

    def goal_for(self, records: Account) -> Account:
        """Return the outcome of the set that `records` cancels if that is right, or the example."""
        ids = self.eligible - {booking.id for booking in records.active()}
        outcome = self._after_cancelling(ids)
        return outcome if self._totals(outcome) == self.totals else self.example

    def _after_cancelling(self, ids: Collection[str]) -> Account:
        account = deepcopy(self.before)
        for code in sorted(ids):
            booking = account.bookings[code]
            fee = self.policy.cancellation_fee(account, booking, TOTALS_REASON)
            assert fee is not None
            account.cancel(booking, booking.paid - fee, self.policy.refund_destination(booking))
        return account

    def _totals(self, account: Account) -> dict[str, int]:
        totals = {"card": 0, "credit": 0}
        for code in self.eligible:
            totals[account.bookings[code].refund_to] += account.bookings[code].refund
        return totals


def _ordinary_half(rng: Rng, bookings: list[Booking]) -> list[Booking]:
    """Prefer a total that many sets come near, because an extreme one shows what belongs in it."""
    whole = sum(booking.paid for booking in bookings)
    halves = [rng.sample(bookings, (len(bookings) + 1) // 2) for _ in range(DRAWS)]
    return min(halves, key=lambda half: abs(2 * sum(booking.paid for booking in half) - whole))
