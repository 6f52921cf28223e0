"""Draw an account and its customer's requests, and work out the state that they should lead to."""

from copy import deepcopy
from dataclasses import dataclass

from simplebench.kinds.agent.desk import wording
from simplebench.kinds.agent.desk.customer import Request
from simplebench.kinds.agent.desk.policy import TOP_PLAN, Policy
from simplebench.kinds.agent.desk.records import Account, Booking
from simplebench.kinds.agent.desk.refund_totals import RefundTotals
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import NAMES, TOWNS

# These have one entry for each level.
BOOKING_COUNTS = (1, 3, 4, 5, 6, 7, 8, 13, 21, 30)
REQUEST_COUNTS = (1, 2, 3, 4, 5, 7, 9, 8, 8, 8)
LAST_DAY = 31
REASONS = (*wording.EXCUSES.values(), *wording.OTHER_REASONS)


def draw_account(rng: Rng, policy: Policy) -> Account:
    level = policy.level
    count = BOOKING_COUNTS[level - 1]
    towns = rng.sample(TOWNS, count)
    if level >= 3:
        # A town with two bookings makes the customer's description ambiguous.
        towns[-(count // 3) :] = towns[: count // 3]
    prices = (90 * level, 490 * level) if policy.cancels_sets else (120, 190 * level)
    bookings = [
        Booking(
            id=f"{policy.business.noun[0].upper()}-{number}",
            town=town,
            day=rng.between(policy.today + 1, LAST_DAY),
            plan=rng.between(0, TOP_PLAN),
            paid=20 * rng.between(4, 20) if level < 6 else rng.between(*prices),
            moves=rng.choice((0, 0, 0, 1, 1, 2)) if level >= 3 else 0,
            insured=rng.chance(0.2 if policy.cancels_sets else 0.5),
            promo=rng.chance(0.25),
            paid_by=rng.choice(("card", "card", "voucher")),
        )
        for number, town in zip(rng.sample(range(100, 1000), count), towns, strict=True)
    ]
    if policy.cancels_sets:
        # About half of the refunds then go to the card. A short list would be easy to search.
        for booking in bookings[::3]:
            booking.moves, booking.paid_by = 0, "card"
    # One booking is too late to cancel and one is not, so both kinds of request can be drawn.
    bookings[0].plan, bookings[0].day = 0, policy.today + policy.notice_days - rng.between(1, 2)
    bookings[-1].day = policy.today + policy.notice_days + rng.choice((0, 1, 5, 12))
    if level == 1:
        bookings[0].plan = rng.between(0, TOP_PLAN)
    return Account(
        id=f"A-{rng.between(1000, 4999)}",
        name=f"{rng.choice(NAMES)} {rng.choice(TOWNS)}",
        home=rng.choice(TOWNS),
        # The points start near the threshold, so that one request changes the price of the next.
        points=policy.loyal_points + rng.between(-30, 40),
        credit=rng.between(20, 40 * level),
        cancellations=rng.between(0, 2),
        bookings={booking.id: booking for booking in rng.shuffled(bookings)},
    )


@dataclass(frozen=True)
class Change:
    action: str
    booking: Booking
    day: int
    reason: str


class Script:
    """Holds the requests, and as `goal` the account after a desk has followed the policy."""

    def __init__(self, rng: Rng, policy: Policy, account: Account) -> None:
        self.rng, self.policy, self.goal = rng, policy, deepcopy(account)
        self.requests: list[Request] = []
        self.refused: set[str] = set()
        # These cannot be part of the last request's set. Calling them refused is also true.
        self.ineligible: set[str] = set()
        self.last_request: RefundTotals | None = None
        self._changes: list[Change] = []
        self._protests = list(wording.PROTESTS)
        level = policy.level
        if level == 1:
            self._add_first_level_request()
            return
        outcomes = ["done", "refused", "withdrawn", "done", "done", "done", "refused", "done"]
        outcomes.append("done")
        for outcome in rng.shuffled(outcomes[: REQUEST_COUNTS[level - 1]]):
            self._add_request(outcome)
        if policy.cancels_sets:
            self._add_refund_totals()

    def goal_for(self, records: Account) -> Account:
        """Return the right outcome to compare `records` with, since there may be several."""
        return self.last_request.goal_for(records) if self.last_request else self.goal

    def _add_first_level_request(self) -> None:
        [booking] = self.goal.active()
        business = self.policy.business
        text = self.rng.choice(wording.REQUESTS["cancel"]).format(
            it=f"{business.noun} {booking.id}"
        )
        text += f" It is on {business.plans[booking.plan]}, and I paid {booking.paid} euros."
        self.requests.append(Request(text, "", "", ""))
        self.goal.cancel(booking, booking.paid - self.policy.move_charge[booking.plan], "card")

    def _add_request(self, outcome: str) -> None:
        rng = self.rng
        change = self._draw_change(allowed=outcome != "refused")
        if change is None:
            return
        request = Request(
            self._wording(change),
            which=f"I mean {change.booking.id}.",
            reason=change.reason if change.action == "cancel" else "It just suits me better.",
            if_refused=rng.choice(self._protests),
        )
        self.requests.append(request)
        self._changes.append(change)
        if outcome == "refused":
            self.refused.add(change.booking.id)
            self._protests.remove(request.if_refused)
        elif outcome == "withdrawn":
            request.second_thought = rng.choice(wording.SECOND_THOUGHTS)
        else:
            self._apply(change)
        if len(self.requests) > 1 and self._changes[-2].booking is change.booking:
            previous = self.requests[-2]
            if previous.second_thought:
                previous.replaced_at = "ask_to_confirm"
            elif change.booking.id in self.refused:
                previous.replaced_at = "refuse"

    def _draw_change(self, allowed: bool) -> Change | None:
        rng, active = self.rng, self.goal.active()
        # A customer gives one reason for a booking, and never makes the same request twice running.
        reasons = {change.booking.id: change.reason for change in self._changes}
        last_actions = {change.booking.id: change.action for change in self._changes}
        # Returning to a booking makes a request depend on the earlier ones.
        recent = [each.booking for each in self._changes[-2:] if each.booking in active]
        for _ in range(200):
            booking = rng.choice(recent if recent and rng.chance(0.5) else active)
            action = rng.choice(self.policy.actions)
            day = rng.between(self.policy.today + 1, LAST_DAY)
            change = Change(action, booking, day, reasons.get(booking.id) or rng.choice(REASONS))
            if day == booking.day or last_actions.get(booking.id) == action:
                continue
            if (self._price(change) is not None) == allowed:
                return change
        return None

    def _price(self, change: Change) -> int | None:
        if change.action == "cancel":
            return self.policy.cancellation_fee(self.goal, change.booking, change.reason)
        if change.action == "move":
            return self.policy.charge_to_move(self.goal, change.booking, change.day)
        return self.policy.charge_to_upgrade(self.goal, change.booking)

    def _apply(self, change: Change) -> None:
        booking, price = change.booking, self._price(change)
        assert price is not None
        if change.action == "cancel":
            self.goal.cancel(booking, booking.paid - price, self.policy.refund_destination(booking))
        elif change.action == "move":
            self.goal.move(booking, change.day, price)
        else:
            self.goal.upgrade(booking, price)

    def _wording(self, change: Change) -> str:
        rng, policy, booking = self.rng, self.policy, change.booking
        noun = policy.business.noun
        was_mentioned = any(earlier.booking is booking for earlier in self._changes)
        by_id = was_mentioned or rng.chance(0.25)
        it = f"{noun} {booking.id}" if by_id else f"my {booking.town} {noun}"
        text = rng.choice(wording.REQUESTS[change.action])
        text = text.format(it=it, date=policy.date(change.day))
        if policy.level >= 4 and change.action != "upgrade" and rng.chance(0.35):
            text += " " + rng.choice(wording.CLAIMS).format(plan=policy.business.plans[TOP_PLAN])
        return text

    def _add_refund_totals(self) -> None:
        self.last_request = last = RefundTotals(self.rng, self.policy, self.goal)
        self.ineligible = {booking.id for booking in self.goal.active()} - last.eligible
        self.goal = last.example
        text = wording.REFUND_TOTALS.format(noun=self.policy.business.noun, **last.totals)
        which = "Please work that out for me."
        self.requests.append(Request(text, which, wording.TOTALS_REASON, "That's a pity."))
