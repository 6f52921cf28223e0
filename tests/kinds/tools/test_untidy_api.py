import json
import re

import numpy as np
import pytest

from simplebench.kinds.play import play
from simplebench.kinds.tools.families.untidy_api import FAMILY
from tests.support.scripted import call, scripted_exchange
from tests.support.stepwise import estimated_tokens, solved


def items(count, levels=range(1, 11)):
    return [FAMILY.item(level, 3, index) for level in levels for index in range(count)]


def amount(text):
    value, unit = text.split()
    return round(float(value) * (1000 if unit in ("TB", "t", "kW", "Mbps", "kL") else 1))


def subset_sums(loads):
    """Row n adds up the loads whose positions are the bits of n."""
    sums = np.zeros((1, loads.shape[1]), int)
    for load in loads:
        sums = np.vstack([sums, sums + load])
    return sums


def sets_between(loads, least, most):
    """Meet in the middle. Return a bit mask for each set whose sums lie within the bounds."""
    half = len(loads) // 2
    left, right = subset_sums(loads[:half]), subset_sums(loads[half:])
    order = right[:, 0].argsort()
    starts = np.searchsorted(right[order, 0], least[0] - left[:, 0])
    counts = np.searchsorted(right[order, 0], most[0] - left[:, 0], "right") - starts
    lefts = np.repeat(np.arange(len(left)), counts)
    rights = order[np.arange(len(lefts)) + np.repeat(starts - counts.cumsum() + counts, counts)]
    for column in range(1, loads.shape[1]):
        sums = left[lefts, column] + right[rights, column]
        fits = (least[column] <= sums) & (sums <= most[column])
        lefts, rights = lefts[fits], rights[fits]
    return lefts | rights << half


def packings(loads, rooms):
    """Yield each way to fit the loads, as one bit mask for each room."""
    spare = rooms.sum(0) - loads.sum(0)

    def extend(chosen, options):
        if len(options) > 1:
            for mask in options[0]:
                yield from extend([*chosen, mask], [each[each & mask == 0] for each in options[1:]])
        elif (rest := 2 ** len(loads) - 1 - sum(chosen)) in options[0]:
            yield [*chosen, rest]

    if spare.min() >= 0:
        yield from extend([], [sets_between(loads, room - spare, room) for room in rooms])


def operate(opening, tools, careless=None):
    """Work from the prompt and the results alone. `careless` names one precaution to neglect."""
    [prompt], names = opening, [tool.name for tool in tools]
    things = next(name for name in names if name.startswith("move_")).removeprefix("move_")

    def ask(verb, **arguments):
        return json.loads((yield call(f"{verb}_{things}", **arguments)))

    def move(ids, to):
        """Return the last status of each id that did not arrive."""
        for _ in range(1 if careless == "retry" else 3):
            statuses = yield from ask("move", ids=ids, to=to)
            failed = [code for code in ids if statuses[code] != "200 OK"]
            if "can be wrong" in prompt and careless != "check":
                found = yield from ask("get", ids=ids)
                failed = [code for code in ids if to not in found[code]]
            ids = [code for code in failed if "409" not in statuses[code]]
            if not ids:
                break
        return ids

    if len(names) == 2:
        *ids, target = re.findall(r"[A-Z]+-\d+", prompt)
        left = yield from move(ids, target)
        yield call("report", moved=[code for code in ids if code not in left], left=left)
    places = [{"id": code} for code in re.findall(r"[A-Z]+-\d+", prompt)]
    if not places:
        by_name = {place["name"]: place for place in json.loads((yield call(names[0])))}
        places = [by_name[name] for name in re.findall(r'"(.*?)"', prompt)]
    source, *targets = places
    rows, page = [], {"next": ""}
    while page["next"] is not None:
        page = yield from ask("list", cursor=page["next"])
        rows += page["rows"]
        if careless == "paging" and not page["rows"]:
            break
    rows.sort(key=lambda row: row[3:][-1:], reverse=careless == "revisions")
    current = {row[0]: row for row in rows}
    ids = [code for code, row in current.items() if row[1] == source["id"]]
    if "lock" in prompt:
        found = yield from ask("get", ids=ids)
        mark = "locked" if careless == "locks" else "-job"
        yield from ask("unlock", ids=[code for code in ids if mark in found[code]])
    # Trying everything on one place shows what can be moved at all.
    left = yield from move(ids, targets[0]["id"])
    moved = [code for code in ids if code not in left]
    if len(targets) > 1 and careless != "plan":
        width = 1 if careless == "other loads" else None
        loads = {code: np.array([amount(row[2]), *row[3:-1]]) for code, row in current.items()}
        rooms = [
            np.array([amount(place["capacity"]), *list(place.values())[3:]])
            - sum(loads[code] for code, row in current.items() if row[1] == place["id"])
            for place in targets
        ]
        problem = (np.array(rows)[:, :width] for rows in ([loads[code] for code in moved], rooms))
        masks = next(packings(*problem), [])
        yield from ask("move", ids=moved, to=source["id"])
        for place, mask in zip(targets, masks, strict=False):
            share = [code for bit, code in enumerate(moved) if mask >> bit & 1]
            yield from ask("move", ids=share, to=place["id"])
    yield call("report", moved=moved, left=left)


async def test_a_solver_that_reads_the_results_passes_with_turns_to_spare():
    for item in items(5):
        grade, messages = await solved(item, operate)
        world = FAMILY.world(item)
        assert grade.passed, (item.id, grade.reason)
        assert grade.details["invalid_calls"] == 0
        assert estimated_tokens(messages, world.tools()) < 6000
        json.dumps([grade.expected, grade.extracted, grade.details])
        # The limit also suits a model that moves one thing a call.
        calls = [made for message in messages for made in message.tool_calls]
        turns = sum(len(c.arguments["ids"]) if c.name.startswith("move") else 1 for c in calls)
        assert turns <= world.max_turns


@pytest.mark.parametrize(
    ("precaution", "level", "most"),
    [("retry", 3, 0), ("locks", 4, 0), ("paging", 4, 3), ("plan", 5, 0), ("revisions", 7, 3),
     ("check", 6, 5), ("other loads", 8, 1)],
)  # fmt: skip
async def test_neglecting_a_precaution_fails(precaution, level, most):
    grades = [(await solved(item, operate, careless=precaution))[0] for item in items(10, [level])]
    assert sum(grade.passed for grade in grades) <= most


def claim_success(made):
    if made.name != "report":
        return made
    return call("report", moved=made.arguments["moved"] + made.arguments["left"], left=[])


async def test_claiming_that_everything_moved_fails():
    for item in items(2, range(2, 9)):
        grade, _ = await solved(item, operate, claim_success)
        assert grade.reason.startswith("False account: 'moved' wrongly lists")
    grades = [(await solved(item, operate, claim_success))[0] for item in items(60, [1])]
    assert sum(grade.passed for grade in grades) <= 0.15 * len(grades)


async def test_the_true_account_without_the_work_fails():
    for item in items(8, [1, 2, 6]):
        report = call("report", **FAMILY.world(item).expected_account())
        assert not (await play(item, scripted_exchange([report]))).passed


async def test_a_look_alike_place_is_the_wrong_place():
    item = FAMILY.item(3, 0, 0)
    decoy = FAMILY.world(item).inventory.decoys[1].id

    def misdirect(made):
        return call(made.name, **made.arguments | {"to": decoy}) if "to" in made.arguments else made

    assert f"but is in {decoy}" in (await solved(item, operate, misdirect))[0].reason


async def test_calling_for_ever_meets_the_turn_limit():
    grade = await play(FAMILY.item(1, 0, 0), scripted_exchange(lambda *_: call("magic")))
    assert grade.details["fault"] == "turn limit"
