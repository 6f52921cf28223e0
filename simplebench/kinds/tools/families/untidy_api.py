"""The model empties a place through an unreliable API, and reports what it could not move."""

from copy import deepcopy
from typing import Any

from simplebench.kinds.closing_account import AccountedJob, list_error
from simplebench.kinds.family import Draw, WorldFamily
from simplebench.kinds.toolbox import Tool, ToolError, array, optional, string, tool
from simplebench.kinds.tools.inventory import CAPACITY_LEVEL, Inventory, Place, Thing, total_loads
from simplebench.kinds.words import bullets, listed

STATUSES = {
    "200": "200 OK",
    "ignored": "200 OK",
    "403": "403 Forbidden",
    "404": "404 Not Found",
    "409": "409 Conflict",
    "423": "423 Locked",
    "500": "500 Internal Server Error",
    "503": "503 Service Unavailable",
    "504": "504 Gateway Timeout",
    "lost reply": "504 Gateway Timeout",
}
OPENINGS = (
    "The {place} {source} {event}. Move every {thing} in it to {targets}.",
    "Please empty the {place} {source}, which {event}. Its {things} go to {targets}.",
    "Ticket from operations: the {place} {source} {event}, so each {thing} there has to go to "
    "{targets}.",
)


class UntidyApi(AccountedJob):
    REMINDER = "Go on with the tools. When you have finished, call report."

    def __init__(self, draw: Draw) -> None:
        rng, self.level = draw.rng, draw.level
        self.inventory = inventory = Inventory(rng, self.level)
        self.domain, self.things = inventory.domain, inventory.things
        self.plural = self.domain.thing + ("es" if self.domain.thing.endswith("ch") else "s")
        self.start = deepcopy(self.things)
        self.tried_a_move = False
        rows = rng.shuffled([*self.things.values(), *inventory.outdated])
        size = 3 + self.level // 2
        self.pages = [rows[at : at + size] for at in range(0, len(rows), size)]
        if self.level >= 4:
            self.pages.insert(rng.between(1, len(self.pages) - 1), [])
        numbers = rng.sample(range(0x100, 0x400), len(self.pages) - 1)
        self.cursors = ["", *(f"c{number:x}" for number in numbers)]
        self.prompt = self._prompt(rng.choice(OPENINGS))
        # Each thing may be tried three times, read back, moved back and moved again, one at a time.
        to_move = len(inventory.movable) + len(inventory.stuck)
        self.max_turns = 6 + 3 * len(self.pages) + 8 * to_move

    def _prompt(self, opening: str) -> str:
        domain, inventory, level = self.domain, self.inventory, self.level
        thing, place = domain.thing, domain.place
        if level == 1:
            return (
                f"Move the {self.plural} {listed(list(self.things))} to the {place} "
                f"{inventory.targets[0].id}. Some moves may fail. Read the result, then call "
                "report to say which were moved and which were left."
            )
        source, *targets = (
            each.id if level == 2 else f'"{each.name}"'
            for each in (inventory.source, *inventory.targets)
        )
        values = vars(domain) | {"things": self.plural, "source": source}
        notes = [f"Leave every other {thing} where it is."]
        if level >= 3:
            notes.append("The API is unreliable. A temporary fault clears by the third try.")
        if level >= 4:
            notes.append(f"You may release a lock held by {domain.job}, but never a person's.")
        if level >= CAPACITY_LEVEL:
            others = "".join(
                f"Their {load} cannot add up to more than its max_{load}. "
                for load in inventory.other_loads
            )
            notes.append(
                f"The sizes of all the {self.plural} in a {place} cannot add up to more than its "
                f"capacity. {others}There is a way to fit every {thing} that can be moved, with "
                f"little or no room to spare. You may move a {thing} again, or back, while you "
                "work."
            )
        if level >= 6:
            notes.append(f"The status of a move can be wrong. get_{self.plural} is always right.")
        if level >= 7:
            notes.append(f"1 {domain.large_unit} is 1000 {domain.unit}.")
        notes.append(f"If a {thing} cannot be moved at all, leave it. Finish by calling report.")
        return f"{opening.format(targets=listed(targets, 'or'), **values)}\n\n{bullets(notes)}"

    def tools(self) -> list[Tool]:
        things, place, text = self.plural, self.domain.place, {"type": "string"}
        ids = array(f"The ids of the {things}.", text)
        tools = [
            tool(f"move_{things}", f"Move {things}. Each gets its own status.", self._move,
                 ids=ids, to=string(f"The {place}'s id.")),
            tool("report", "End the job.", self.submit_account,
                 moved=array("The ids that were moved.", text),
                 left=array("The ids that you were asked to move but that were not moved.", text)),
        ]  # fmt: skip
        if self.level >= 2:
            summary = f"List one page of the {things} in all {place}s."
            if self.level >= CAPACITY_LEVEL:
                summary += " An id's current row is the one with its highest rev."
            cursor = optional(string("The 'next' of the page before. Leave it out at first."))
            tools.insert(0, tool(f"list_{things}", summary, self._list, cursor=cursor))
        if self.level >= 3:
            tools.insert(0, tool(f"list_{place}s", f"List the {place}s.", self._list_places))
        if self.level >= 4:
            tools[-1:-1] = [
                tool(f"get_{things}", f"Show {things} and their locks.", self._get, ids=ids),
                tool(f"unlock_{things}", "Release locks.", self._unlock, ids=ids),
            ]
        return tools

    def _list_places(self) -> list[dict[str, str | int]]:
        return [self._place_fields(place) for place in self.inventory.places.values()]

    def _place_fields(self, place: Place) -> dict[str, str | int]:
        fields: dict[str, str | int] = {"id": place.id, "name": place.name}
        if self._has_sizes:
            fields["capacity"] = f"{place.limits[0]} {self.domain.unit}"
        for load, limit in zip(self.inventory.other_loads, place.limits[1:], strict=True):
            fields[f"max_{load}"] = limit
        return fields

    @property
    def _has_sizes(self) -> bool:
        return self.level >= CAPACITY_LEVEL

    def _list(self, cursor: str = "") -> dict[str, Any]:
        if cursor not in self.cursors:
            raise ToolError("400 Bad Request")
        page = self.cursors.index(cursor)
        columns = ["id", self.domain.place]
        if self._has_sizes:
            columns += ["size", *self.inventory.other_loads, "rev"]
        rows = [self._row(thing)[: len(columns)] for thing in self.pages[page]]
        return {"columns": columns, "rows": rows, "next": [*self.cursors, None][page + 1]}

    def _row(self, thing: Thing) -> list[str | int]:
        size, *others = thing.loads
        text = f"{size} {self.domain.unit}"
        if thing.uses_large_unit:
            text = f"{size / 1000:g} {self.domain.large_unit}"
        return [thing.id, thing.place, text, *others, thing.revision]

    def _get(self, ids: list[str]) -> dict[str, str]:
        return {code: self._describe(self.things.get(code)) for code in ids}

    def _describe(self, thing: Thing | None) -> str:
        if thing is None:
            return STATUSES["404"]
        return f"in {thing.place}" + (f", locked by {thing.locked_by}" if thing.locked_by else "")

    def _unlock(self, ids: list[str]) -> dict[str, str]:
        for code in self.things.keys() & ids:
            self.things[code].locked_by = None
        return {code: STATUSES["200" if code in self.things else "404"] for code in ids}

    def _move(self, ids: list[str], to: str) -> dict[str, str]:
        if to not in self.inventory.places:
            raise ToolError(STATUSES["404"])
        return {code: STATUSES[self._move_one(code, to)] for code in dict.fromkeys(ids)}

    def _move_one(self, code: str, to: str) -> str:
        thing = self.things.get(code)
        if thing is None:
            return "404"
        self.tried_a_move = True
        if thing.locked_by:
            return "423"
        if thing.permanent_fault:
            return thing.permanent_fault
        status = thing.temporary_faults[0] if thing.temporary_faults else "200"
        thing.temporary_faults = thing.temporary_faults[1:]
        if status not in ("200", "lost reply") or thing.place == to:
            return status
        loads = total_loads([thing, *(each for each in self.things.values() if each.place == to)])
        if self._has_sizes and any(map(int.__gt__, loads, self.inventory.places[to].limits)):
            return "409"
        thing.place = to
        thing.revision += 1
        return status

    def expected_account(self) -> dict[str, Any]:
        return {
            "moved": sorted(thing.id for thing in self.inventory.movable),
            "left": sorted(thing.id for thing in self.inventory.stuck),
        }

    def state_error(self) -> str | None:
        if not self.tried_a_move:
            return "no move was tried"
        targets = [place.id for place in self.inventory.targets]
        for code, thing in self.things.items():
            before = self.start[code]
            if before.locked_by not in (thing.locked_by, self.domain.job):
                return f"the lock that {before.locked_by} held on {code} was released"
            allowed = targets if thing in self.inventory.movable else [before.place]
            if thing.place not in allowed:
                return f"{code} should be in {listed(allowed, 'or')}, but is in {thing.place}"
        return None

    def account_error(self, account: dict[str, Any]) -> str | None:
        things, source = self.things.values(), self.inventory.source.id
        moved = [thing.id for thing in things if thing.place != self.start[thing.id].place]
        left = [thing.id for thing in things if thing.place == source]
        return list_error("moved", account["moved"], moved) or list_error(
            "left", account["left"], left
        )


FAMILY = WorldFamily(
    "untidy-api", "tools", "Finish a job through an unreliable API and report what is left.",
    UntidyApi,
)  # fmt: skip
