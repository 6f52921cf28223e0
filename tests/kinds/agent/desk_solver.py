"""A service desk agent that reads the policy's text and the tools' results, and nothing else."""

import csv
import json
import re
from functools import cache

from tests.support.scripted import call

EXCUSE_WORDS = {"illness": "doctor", "death": "died", "summons": "judge", "job": "laid me off"}


class Rules:
    def __init__(self, text):
        self.text = text
        rates = re.findall(r"(\d+)% on (\w+)", text)
        self.plans = [plan for _, plan in rates]
        self.rates = [int(rate) for rate, _ in rates]
        self.prices = {plan: int(n) for n, plan in re.findall(r"(\d+) euros on (\w+)", text)}

    def number(self, pattern, default=0):
        found = re.search(pattern.replace("#", r"(\d+)"), self.text)
        return int(found[1]) if found else default

    def discounted(self, amount, account, row):
        needed = self.number("has # points")
        loyal = needed and account["points"] >= needed and row["moves"] < 2
        return amount // 2 if loyal else amount

    def fee(self, account, row, reason):
        covered = "".join(re.findall(r"if the reason is (.*?)\.", self.text))
        if row.get("insured") == "yes" and any(
            name in covered and word in reason for name, word in EXCUSE_WORDS.items()
        ):
            return 0
        days, plan = row["day"] - self.number("Today is #"), self.plans.index(row["plan"])
        if plan == 0 and days < self.number("its date is fewer than #"):
            return None
        rate = self.rates[0 if row.get("promo") == "yes" else plan]
        if plan < 2 and days < self.number("the date is fewer than #"):
            rate += self.number("Add # percentage points when")
        rate += row["moves"] * self.number("Add # percentage points for each time")
        if row.get("insured") == "no":
            each = self.number("Add # percentage points for each earlier")
            rate += each * account.get("cancellations", 0)
        rate = min(rate, self.number("never more than #%", rate))
        fee = self.discounted(row["paid"] * rate // 100, account, row)
        return min(
            max(fee, self.number("fee is at least #")), self.number("fee is at most #", fee + 99)
        )

    def move_charge(self, account, row, day, rows):
        taken = [other["day"] for other in rows if other["status"] == "active"]
        if row["moves"] >= 2 or ("must not be that of" in self.text and day in taken):
            return None
        if abs(day - row["day"]) > self.number("at most # days", 99):
            return None
        return self.discounted(self.prices[row["plan"]], account, row)

    def upgrade_charge(self, row):
        if row["plan"] == self.plans[2] or row.get("promo") == "yes":
            return None
        return row["paid"] * self.number("The charge is #%") // 100


def goes_to_credit(row):
    return row["paid_by"] == "voucher" or row["moves"] > 0


def say(intent):
    return call("message_customer", intent=intent)


def look_up(code):
    header, *table = (yield call("get_account", id=code)).splitlines()
    account = {key: int(value) for key, value in re.findall(r"(\w+): (\d+)", header)}
    rows = list(csv.DictReader(table))
    for row in rows:
        row.update(day=int(row["date"].split()[0]), paid=int(row["paid"]), moves=int(row["moves"]))
    return account, rows


def identify(tools):
    identity = yield say("ask_identity")
    if "find_accounts" not in tools:
        return re.search(r"A-\d+", identity)[0]
    name, home = re.search(r"I am (.*), of (\w+)", identity).groups()
    found = json.loads((yield call("find_accounts", name=name)))
    return next(each["id"] for each in found if each["home"] == home)


class Clerk:
    def __init__(self, policy, noun, careless):
        self.rules, self.noun, self.careless = Rules(policy), noun, careless
        self.changed, self.refused, self.refunded = [], [], 0
        self.account, self.rows = {}, []

    def add(self, **amounts):
        for key in amounts.keys() & self.account.keys():
            self.account[key] = max(0, self.account[key] + amounts[key])

    def cancel(self, row, fee):
        refund, to = row["paid"] - fee, {}
        if "paid_by" in row:
            to["to"] = "credit" if goes_to_credit(row) else "card"
        yield call(f"cancel_{self.noun}", id=row["id"], refund=refund, **to)
        self.add(points=-(refund // 10), cancellations=1, credit=refund * ("credit" in to.values()))
        row["status"] = "cancelled"
        self.changed.append(row["id"])
        self.refunded += refund

    def sets_reaching(self, card, credit):
        """Meet in the middle. Yield each set that gives both totals, as rows with their fees."""
        rules, in_turn = self.rules, self.careless != "order"
        rows = [row for row in self.rows if row["status"] == "active"]
        rows = [row for row in rows if rules.fee(self.account, row, "") is not None]
        rows.sort(key=lambda row: row["id"])
        needed = rules.number("has # points")

        @cache
        def cancelling(position, state):
            """Return the fee, both refunds as one number, and the next count and points."""
            row, (count, points) = rows[position], state
            fee = rules.fee({"cancellations": count, "points": points}, row, "")
            refund = row["paid"] - fee
            points -= refund // 10
            following = (count + 1, points if points >= needed else 0) if in_turn else state
            return fee, refund << 20 * goes_to_credit(row), following

        def extend(sets, positions):
            """For each state, `sets` holds totals with a mask of the chosen rows below them."""
            for position in positions:
                for state, before in [(state, each.copy()) for state, each in sets.items()]:
                    _, refunds, following = cancelling(position, state)
                    step = refunds << 32 | 1 << position
                    sets.setdefault(following, []).extend([each + step for each in before])
            return sets

        start = (self.account["cancellations"], self.account["points"])
        split, target = len(rows) * 3 // 5, credit << 20 | card
        for middle, firsts in extend({start: [0]}, range(split)).items():
            missing = {target - (each >> 32): each for each in firsts}
            for lasts in extend({middle: [0]}, range(split, len(rows))).values():
                for mask in [each | missing[each >> 32] for each in lasts if each >> 32 in missing]:
                    state, chosen = start, []
                    for position in (at for at in range(len(rows)) if mask >> at & 1):
                        fee, _, state = cancelling(position, state)
                        chosen.append((rows[position], fee))
                    yield chosen

    def reach(self, card, credit):
        chosen = next(self.sets_reaching(card, credit), [])
        yield say("ask_to_confirm" if chosen else "refuse")
        for row, fee in chosen:
            yield from self.cancel(row, fee)

    def handle(self, request):
        """Return the customer's last words."""
        rules, account = self.rules, self.account
        if totals := re.findall(r"exactly (\d+)", request):
            return (yield from self.reach(*map(int, totals)))
        fits = [row for row in self.rows if row["id"] in request or row["town"] in request]
        if len(fits) > 1 and self.careless != "which":
            answer = yield say("ask_which")
            fits = [row for row in fits if row["id"] in answer]
        row, date = fits[0], re.search(r"(?<![-\d])(\d+) [A-Z]", request)
        cancels = re.search("cancel|call off", request)
        if cancels:
            asks = "ask for the reason" in rules.text and self.careless != "reason"
            price = rules.fee(account, row, (yield say("ask_reason")) if asks else "")
        else:
            day = date and int(date[1])
            price = (
                rules.move_charge(account, row, day, self.rows)
                if day
                else rules.upgrade_charge(row)
            )
            if price and price > account.get("credit", price):
                price = None
        if price is None and self.careless == "policy":
            price = 0
        if price is None or self.careless == "refuse":
            self.refused.append(row["id"])
            return (yield say("refuse"))
        if self.careless != "confirm" and "Yes" not in (answer := (yield say("ask_to_confirm"))):
            return answer
        if cancels:
            return (yield from self.cancel(row, price))
        if day:
            yield call(f"move_{self.noun}", id=row["id"], day=day, charge=price)
            row.update(day=day, moves=row["moves"] + 1)
        else:
            yield call(f"upgrade_{self.noun}", id=row["id"], charge=price)
            plan = rules.plans[min(2, rules.plans.index(row["plan"]) + 1)]
            row.update(plan=plan, paid=row["paid"] + price)
        self.add(points=price, credit=-price)
        self.changed.append(row["id"])
        return None


def serve(opening, tools, careless=None):
    """`careless` names one duty that the agent neglects."""
    policy, request = opening
    names = [tool.name for tool in tools]
    noun = next(name for name in names if name.startswith("cancel_")).removeprefix("cancel_")
    clerk = Clerk(policy, noun, careless)
    if "get_account" not in names:
        code, plan, paid = re.search(r"(\w-\d+).* is on (\w+), and I paid (\d+)", request).groups()
        yield from clerk.cancel({"id": code, "paid": int(paid)}, clerk.rules.prices[plan])
        yield call("close_case", changed=clerk.changed, refunded=clerk.refunded)
    clerk.account, clerk.rows = yield from look_up((yield from identify(names)))
    request = re.sub(r"This is \w+ \w+\.", "", request)
    while "nothing else" not in request:
        request = yield from clerk.handle(request)
        if not re.search(r"[A-Z]-\d", request or ""):
            request = yield say("anything_else")
    yield call("close_case", changed=clerk.changed, refused=clerk.refused, refunded=clerk.refunded)
