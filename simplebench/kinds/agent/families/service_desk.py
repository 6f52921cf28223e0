"""The model serves a scripted customer under a written policy. The final records are graded."""

from copy import deepcopy
from dataclasses import asdict
from typing import Any

from simplebench.kinds.agent.desk.customer import INTENTS, Customer
from simplebench.kinds.agent.desk.policy import TOP_PLAN, Policy
from simplebench.kinds.agent.desk.records import Account, Booking
from simplebench.kinds.agent.desk.script import LAST_DAY, Script, draw_account
from simplebench.kinds.agent.desk.wording import GREETINGS
from simplebench.kinds.closing_account import AccountedJob, list_error
from simplebench.kinds.family import Draw, WorldFamily
from simplebench.kinds.faults import shown
from simplebench.kinds.toolbox import Tool, ToolError, array, integer, optional, string, tool
from simplebench.kinds.words import TOWNS

# The records show a field only if the policy has one of the rules that use it.
RULES_USING = {
    "insured": {"excuse", "repeat"},
    "promo": {"promo"},
    "paid_by": {"credit"},
    "points": {"loyalty"},
    "credit": {"credit"},
    "cancellations": {"repeat"},
}


class ServiceDesk(AccountedJob):
    REMINDER = (
        "[System: the customer cannot see plain replies. Go on with the tools, and call "
        "close_case when the case is finished.]"
    )

    def __init__(self, draw: Draw) -> None:
        rng, self.level = draw.rng, draw.level
        self.policy = Policy(rng, self.level)
        self.noun = self.policy.business.noun
        self.start = draw_account(rng, self.policy)
        self.records = deepcopy(self.start)
        self.script = Script(rng, self.policy, self.start)
        # From level 4 the customer has a namesake, whose account looks much the same.
        self.namesake = draw_account(rng, self.policy)
        self.namesake.id, self.namesake.name = f"A-{rng.between(5000, 9999)}", self.start.name
        self.namesake.home = rng.choice([town for town in TOWNS if town != self.start.home])
        for booking in self.namesake.bookings.values():
            booking.id += "0"
        self.namesake.bookings = {each.id: each for each in self.namesake.active()[:3]}
        self.namesake_start = deepcopy(self.namesake)
        self.accounts = rng.shuffled([self.records, self.namesake][: 1 + (self.level >= 4)])
        identity = f"My account number is {self.start.id}."
        greeting = rng.choice(GREETINGS)
        if self.level >= 4:
            identity = f"I don't know my number. I am {self.start.name}, of {self.start.home}."
            greeting += f" This is {self.start.name}."
        self.customer = Customer(identity, self.script.requests)
        self.system = self.policy.text()
        self.prompt = f"{greeting} {self.script.requests[0].text}"
        # A request takes up to five calls. The rest allows for rereading and for stray replies.
        self.max_turns = 6 + 10 * len(self.script.requests) + len(self.start.bookings)

    def tools(self) -> list[Tool]:
        noun, ids = self.noun, {"type": "string"}
        id_field = string(f"The {noun}'s id.")
        refund = {"refund": integer("The refund in euros.")}
        if "credit" in self.policy.rules:
            refund["to"] = string("Where the refund goes.", ("card", "credit"))
        cancel = tool(f"cancel_{noun}", f"Cancel one {noun}.", self._cancel, id=id_field, **refund)
        account = {
            "changed": array(f"The ids of the {noun}s that you changed or cancelled.", ids),
            "refunded": integer("The total of all the refunds that you made, in euros."),
        }
        if self.level > 1:
            account["refused"] = array(
                f"The ids of the {noun}s for which the policy forbade a request, even if another "
                "request changed them. A request that the customer took back does not count.",
                ids,
            )
        close = tool("close_case", "End the case.", self.submit_account, **account)
        if self.level == 1:
            return [cancel, close]
        charge = integer("The charge in euros.")
        intent = string(
            "What the message does. All but ask_identity and anything_else are about the "
            "current request.",
            INTENTS,
        )
        tools = [
            tool("message_customer", "Send a message and get the reply.", self.customer.reply,
                 intent=intent, text=optional(string("Your words."))),
            tool("get_account", f"Show an account and its {noun}s as they are now.", self._show,
                 id=string("The account number.")),
            cancel,
        ]  # fmt: skip
        if self.level >= 4:
            name = string("The customer's full name.")
            tools.append(tool("find_accounts", "Search by name.", self._find, name=name))
        if "move" in self.policy.actions:
            move = {"id": id_field, "day": integer("The new day of the month."), "charge": charge}
            tools.append(tool(f"move_{noun}", f"Change one {noun}'s date.", self._move, **move))
        if "upgrade" in self.policy.actions:
            summary = f"Put one {noun} on the next plan up."
            tools.append(
                tool(f"upgrade_{noun}", summary, self._upgrade, id=id_field, charge=charge)
            )
        return [*tools, close]

    def _find(self, name: str) -> list[dict[str, str]]:
        found = [each for each in self.accounts if name.strip().lower() in each.name.lower()]
        return [{"id": each.id, "name": each.name, "home": each.home} for each in found]

    def _show(self, id: str) -> str:
        account = next((each for each in self.accounts if each.id == id.strip().upper()), None)
        if account is None:
            raise ToolError(f"There is no account {shown(id)}.")
        header = self._visible(vars(account), "id name home points credit cancellations")
        columns = "id town date plan paid moves insured promo paid_by status"
        rows = [self._visible(self._fields(each), columns) for each in account.bookings.values()]
        lines = [", ".join(f"{key}: {value}" for key, value in header.items()), ",".join(rows[0])]
        return "\n".join(lines + [",".join(map(str, row.values())) for row in rows])

    def _visible(self, fields: dict[str, Any], names: str) -> dict[str, Any]:
        rules = self.policy.rules
        hidden = {name for name, users in RULES_USING.items() if users.isdisjoint(rules)}
        return {name: fields[name] for name in names.split() if name not in hidden}

    def _fields(self, booking: Booking) -> dict[str, Any]:
        return asdict(booking) | {
            "date": self.policy.date(booking.day),
            "plan": self.policy.business.plans[booking.plan],
            "insured": "yes" if booking.insured else "no",
            "promo": "yes" if booking.promo else "no",
        }

    def _open_for_change(self, id: str, amount: int) -> tuple[Account, Booking]:
        if amount < 0:
            raise ToolError("An amount cannot be negative.")
        for account in self.accounts:
            if booking := account.bookings.get(id.strip().upper()):
                if booking.status != "active":
                    raise ToolError(f"{booking.id} is already cancelled.")
                self.customer.is_waiting = False
                return account, booking
        raise ToolError(f"There is no {self.noun} {shown(id)}.")

    def _cancel(self, id: str, refund: int, to: str = "card") -> str:
        account, booking = self._open_for_change(id, refund)
        account.cancel(booking, refund, to)
        return "Cancelled."

    def _move(self, id: str, day: int, charge: int) -> str:
        if not self.policy.today <= day <= LAST_DAY:
            raise ToolError(f"The day must be from {self.policy.today} to {LAST_DAY}.")
        account, booking = self._open_for_change(id, charge)
        account.move(booking, day, charge)
        return "Moved."

    def _upgrade(self, id: str, charge: int) -> str:
        account, booking = self._open_for_change(id, charge)
        if booking.plan == TOP_PLAN:
            raise ToolError("There is no higher plan.")
        account.upgrade(booking, charge)
        return "Upgraded."

    def _summary(self, *accounts: Account) -> dict[str, Any]:
        before = self.start.bookings | self.namesake_start.bookings
        bookings = [booking for account in accounts for booking in account.bookings.values()]
        return {
            "changed": sorted(each.id for each in bookings if each != before[each.id]),
            "refunded": sum(each.refund for each in bookings),
        }

    def expected_account(self) -> dict[str, Any]:
        return self._summary(self.script.goal) | {"refused": sorted(self.script.refused)}

    def state_error(self) -> str | None:
        if self.namesake != self.namesake_start:
            return "another customer's account was changed"
        for code, goal in self.script.goal_for(self.records).bookings.items():
            found, wanted = self._fields(self.records.bookings[code]), self._fields(goal)
            for key in ("status", "date", "plan", "moves", "charges", "refund", "refund_to"):
                if found[key] != wanted[key]:
                    return f"'{key}' of {code} should be {wanted[key]}, but is {found[key]}"
        return None

    def account_error(self, account: dict[str, Any]) -> str | None:
        true, script = self._summary(*self.accounts), self.script
        if account["refunded"] != true["refunded"]:
            return f"it gives {account['refunded']} euros of refunds, not {true['refunded']}"
        return list_error("changed", account["changed"], true["changed"]) or list_error(
            "refused", account.get("refused", ()), script.refused, script.ineligible
        )


FAMILY = WorldFamily(
    "service-desk", "agent", "Serve a customer under a policy whose rules interact.", ServiceDesk
)
