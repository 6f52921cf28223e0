"""A business's policy, both as the text that the model reads and as the code that applies it."""

from simplebench.kinds.agent.desk.records import Account, Booking
from simplebench.kinds.agent.desk.wording import BUSINESSES, EXCUSES, MONTHS
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import bullets, listed

MAX_MOVES = 2
TOP_PLAN = 2
# A long run of cancellations could otherwise make a fee larger than the amount paid.
MAX_FEE_PERCENT = 90
# From this level the last request cancels a set of bookings, which the desk has to find.
SET_LEVEL = 8


class Policy:
    def __init__(self, rng: Rng, level: int) -> None:
        self.level = level
        self.business = rng.choice(BUSINESSES)
        self.cancels_sets = level >= SET_LEVEL
        self.rules = self.business.rules.split()[: None if self.cancels_sets else max(0, level - 2)]
        self.actions = ["cancel", "move", "upgrade"][: 1 + (level >= 3) + (level >= 5)]
        self.month, self.today = rng.choice(MONTHS), rng.between(1, 5)
        step = 5 if level < 6 else 1
        self.fee_percent = sorted(rng.sample(range(5, 41, step), 3), reverse=True)
        self.move_charge = sorted(rng.sample(range(10, 61, step), 3), reverse=True)
        self.upgrade_percent = rng.choice(range(10, 26, step))
        self.notice_days = rng.between(4, 8)
        self.late_days, self.late_percent = rng.between(10, 15), rng.between(6, 15)
        self.moved_percent, self.repeat_percent = rng.between(3, 8), rng.between(2, 3)
        self.loyal_points = 10 * rng.between(30, 80)
        self.minimum_fee, self.maximum_fee = rng.between(35, 55), 10 * rng.between(25, 40)
        if self.cancels_sets:
            # A cap that most fees reach would keep one cancellation from changing the next.
            self.maximum_fee *= level - 3
        self.move_days = rng.between(7, 12)
        self.excuses = rng.sample(EXCUSES, 2)

    def date(self, day: int) -> str:
        return f"{day} {self.month}"

    def cancellation_fee(self, account: Account, booking: Booking, reason: str) -> int | None:
        """Return None if the policy forbids the cancellation."""
        rules, days_left = self.rules, booking.day - self.today
        if "excuse" in rules and booking.insured and reason in map(EXCUSES.get, self.excuses):
            return 0
        if booking.plan == 0 and days_left < self.notice_days:
            return None
        percent = self.fee_percent[0 if "promo" in rules and booking.promo else booking.plan]
        if "late" in rules and days_left < self.late_days and booking.plan != TOP_PLAN:
            percent += self.late_percent
        if "moved" in rules:
            percent += self.moved_percent * booking.moves
        if "repeat" in rules and not booking.insured:
            percent += self.repeat_percent * account.cancellations
        if self.cancels_sets:
            percent = min(percent, MAX_FEE_PERCENT)
        fee = self._after_discount(booking.paid * percent // 100, account, booking)
        if "minimum" in rules:
            fee = max(fee, self.minimum_fee)
        return min(fee, self.maximum_fee) if "cap" in rules else fee

    def refund_destination(self, booking: Booking) -> str:
        to_credit = "credit" in self.rules and (booking.paid_by == "voucher" or booking.moves)
        return "credit" if to_credit else "card"

    def charge_to_move(self, account: Account, booking: Booking, day: int) -> int | None:
        if (
            booking.moves >= MAX_MOVES
            or ("clash" in self.rules and any(other.day == day for other in account.active()))
            or ("distance" in self.rules and abs(day - booking.day) > self.move_days)
        ):
            return None
        charge = self._after_discount(self.move_charge[booking.plan], account, booking)
        return self._if_affordable(charge, account)

    def charge_to_upgrade(self, account: Account, booking: Booking) -> int | None:
        if booking.plan == TOP_PLAN or ("promo" in self.rules and booking.promo):
            return None
        return self._if_affordable(booking.paid * self.upgrade_percent // 100, account)

    def _after_discount(self, amount: int, account: Account, booking: Booking) -> int:
        is_loyal = "loyalty" in self.rules and account.points >= self.loyal_points
        return amount // 2 if is_loyal and booking.moves < MAX_MOVES else amount

    def _if_affordable(self, charge: int, account: Account) -> int | None:
        return None if "credit" in self.rules and charge > account.credit else charge

    def text(self) -> str:
        role = f"You work at the service desk of a {self.business.trade}."
        if self.level == 1:
            fees = self._by_plan(self.move_charge, " euros")
            return (
                f"{role} The fee for cancelling is {fees}. The refund is the amount paid minus "
                "the fee. Make the change, then call close_case."
            )
        sections = {
            "Conduct": self._conduct(),
            "Cancelling": self._cancelling(),
            "Moving": self._moving() if "move" in self.actions else [],
            "Upgrading": self._upgrading() if "upgrade" in self.actions else [],
            "The account": self._account(),
        }
        parts = [f"{title}\n{bullets(lines)}" for title, lines in sections.items() if lines]
        return "\n\n".join([f"{role} Today is {self.date(self.today)}.", *parts])

    def _by_plan(self, values: list[int], unit: str) -> str:
        pairs = zip(values, self.business.plans, strict=True)
        return listed([f"{value}{unit} on {plan}" for value, plan in pairs])

    def _in_force(self, **texts: str) -> list[str]:
        return [text for rule, text in texts.items() if rule in self.rules]

    def _conduct(self) -> list[str]:
        noun = self.business.noun
        lines = [
            "Talk to the customer only through message_customer. Handle one request at a time, "
            "by the records as they stand at that moment. Trust the records over the customer.",
            "The tools do not check this policy, and a change cannot be undone. Refuse what the "
            "policy forbids; nobody can grant an exception.",
            "Amounts are whole euros. Round down each time you take a percentage or a half.",
        ]
        if self.level >= 3:
            lines += [
                f"If more than one {noun} fits what the customer says, ask which is meant.",
                "Before you carry out a request, ask the customer to confirm it.",
            ]
        return [*lines, "Call close_case only when the customer says there is nothing else."]

    def _cancelling(self) -> list[str]:
        noun, (cheapest, _, best) = self.business.noun, self.business.plans
        lines = [
            f"No {noun} on {cheapest} can be cancelled when its date is fewer than "
            f"{self.notice_days} days away.",
            "The refund is the amount paid minus a fee. The fee rate is "
            f"{self._by_plan(self.fee_percent, '%')}, of the amount paid.",
        ]
        lines += self._in_force(
            promo=f"A promo {noun} starts from the fee rate of {cheapest} instead. For every "
            "other rule it keeps its own plan.",
            late=f"Add {self.late_percent} percentage points when the date is fewer than "
            f"{self.late_days} days away, except on {best}.",
            moved=f"Add {self.moved_percent} percentage points for each time the {noun} has been "
            "moved.",
            repeat=f"Add {self.repeat_percent} percentage points for each earlier cancellation on "
            f"the account, unless the {noun} being cancelled is insured.",
            minimum=f"After any discount, the fee is at least {self.minimum_fee} euros.",
            cap=f"After any discount, the fee is at most {self.maximum_fee} euros.",
            excuse=f"Whatever the other rules say, an insured {noun} can be cancelled with no fee "
            f"if the reason is {listed(self.excuses, 'or')}. So ask for the reason "
            f"whenever an insured {noun} is to be cancelled.",
            credit=f"The refund goes to credit if the {noun} was paid by voucher or has ever been "
            "moved, and otherwise to the card.",
        )
        if self.cancels_sets:
            lines += [
                f"Before any discount, the fee rate is never more than {MAX_FEE_PERCENT}%.",
                f"When one request cancels several {noun}s, cancel them in order of id, lowest "
                "first. Work out each fee from the account's points and cancellations as they "
                "stand after the ones before it.",
            ]
        return lines

    def _moving(self) -> list[str]:
        noun = self.business.noun
        return [
            f"The charge for a move is {self._by_plan(self.move_charge, ' euros')}. It does not "
            "count towards the amount paid.",
            f"No {noun} can be moved more than twice in all.",
            *self._in_force(
                clash="The new date must not be that of another of the customer's active "
                f"{noun}s, in any town.",
                distance=f"The new date must be at most {self.move_days} days before or after "
                f"the {noun}'s current date.",
            ),
        ]

    def _upgrading(self) -> list[str]:
        plans = self.business.plans
        return [
            f"An upgrade goes up one plan, in the order {', '.join(plans)}. Refuse it on "
            f"{plans[-1]}. The charge is {self.upgrade_percent}% of the amount paid, and is then "
            "added to the amount paid.",
            *self._in_force(promo=f"A promo {self.business.noun} cannot be upgraded."),
        ]

    def _account(self) -> list[str]:
        return self._in_force(
            loyalty=f"While the account has {self.loyal_points} points or more, a discount halves "
            "the cancellation fee (in euros) and the charge for a move, except for any "
            f"{self.business.noun} that has already been moved twice. After each change the "
            "system adds a point for each euro charged, and takes one for each full 10 euros "
            "refunded, but points never fall below 0. A cancellation fee is not a charge.",
            credit="The system takes every charge from the account's credit. Refuse a request "
            "whose charge is more than the credit. A cancellation needs no credit.",
        )
