import json
import re

import pytest

from simplebench.kinds.answer.families import planning, scheduling
from simplebench.kinds.answer.plans.problem import is_impossible_item
from simplebench.kinds.answer.plans.settings import WORKPLACES
from simplebench.kinds.answer.plans.shop import Shop, Size, draw_shop
from simplebench.kinds.answer.plans.timetable import Search, Task, finish_time
from simplebench.kinds.family import Draw
from simplebench.kinds.rng import Rng
from tests.kinds.answer import plan_solvers
from tests.kinds.answer.plan_solvers import IMPOSSIBLE
from tests.support.scripted import grade_of

SCHEDULING, PLANNING = scheduling.FAMILY, planning.FAMILY
both = pytest.mark.parametrize("family", [SCHEDULING, PLANNING], ids=lambda family: family.name)


def items(family, level, count, impossible=False):
    indexes = range(10 * count)
    draws = (Draw(family.name, level, 0, index) for index in indexes)
    found = [draw.index for draw in draws if is_impossible_item(draw) == impossible]
    return [family.item(level, 0, index) for index in found[:count]]


def graded(item, value):
    return grade_of(item, [f"I worked it out.\n{json.dumps(value)}"])


def solved(family, item):
    return getattr(plan_solvers, family.name)(family.world(item).prompt)


@both
@pytest.mark.parametrize("level", range(1, 11))
@pytest.mark.parametrize("impossible", [False, True])
def test_a_solver_that_reads_the_prompt_passes(family, level, impossible):
    for item in items(family, level, 6 if level < 8 else 1, impossible):
        prompt = family.world(item).prompt
        answer = getattr(plan_solvers, family.name)(prompt)
        assert (answer == IMPOSSIBLE) == impossible, prompt
        assert graded(item, answer).passed, prompt
        assert len(prompt) < (950 if level == 1 else 6000)
        assert not re.search(r"\ba [aeiou]|\ban [^aeiouh]|[ (]1 [a-z]+s\b|  ", prompt)


def test_the_search_agrees_with_trying_every_order():
    for seed in range(25):
        size = (
            Size(2, 3, 3, 9, 1, 1, 1, 2, 1, 2) if seed % 2 else Size(3, 2, 2, 9, 1, 0, 1, hurries=1)
        )
        shop = draw_shop(Rng(seed), WORKPLACES[0], size)
        gaps = [gap for gap, _ in shop.gaps]
        ends = [finish_time(shop.tasks, s) for s in plan_solvers.every_schedule(shop.tasks, gaps)]
        starts = Search(shop.tasks, gaps, 10**6).shortest_schedule()
        assert finish_time(shop.tasks, starts) == min(ends)


def test_every_shortest_schedule_passes_and_no_other():
    ties = 0
    for item in items(SCHEDULING, 3, 4):
        names, tasks, gaps, _ = plan_solvers.read_shop(SCHEDULING.world(item).prompt)
        schedules = list(plan_solvers.every_schedule(tasks, gaps))
        shortest = min(finish_time(tasks, starts) for starts in schedules)
        ties += sum(finish_time(tasks, starts) == shortest for starts in schedules) > 1
        for starts in schedules:
            grade = graded(item, {"starts": dict(zip(names, starts, strict=True))})
            assert grade.passed == (finish_time(tasks, starts) == shortest)
    assert ties


def test_the_bottleneck_bound_counts_the_work_before_and_after_the_busiest_resource():
    shop = Shop(WORKPLACES[0], ["A", "B"], 3, ["A1", "A2", "A3", "B1", "B2", "B3"])
    shop.tasks = [Task(2, ("cutter",)), Task(9, ("press",)), Task(3, ("binder",))] * 2
    shop.gaps = [((step, step + 1, shop.tasks[step].duration), "") for step in (0, 1, 3, 4)]
    assert scheduling.bottleneck_bound(shop) == 2 + 9 + 9 + 3


def test_no_single_resource_explains_the_best_schedule_at_the_top_level():
    for item in items(SCHEDULING, 10, 1):
        world = SCHEDULING.world(item)
        assert world.shortest > 1.1 * scheduling.bottleneck_bound(world.shop)


def test_guessing_an_action_seldom_pays_at_the_first_level():
    for item in items(PLANNING, 1, 20):
        world = PLANNING.world(item)
        right = [world.find_fault([action.name]) is None for action in world.panel.actions]
        assert sum(right) < 0.1 * len(right)


def test_a_step_that_starts_too_early_fails():
    """The solver starts every step as early as its order allows, so each one is held by a rule."""
    reasons = ""
    for item in items(SCHEDULING, 7, 4):
        world, starts = SCHEDULING.world(item), solved(SCHEDULING, item)["starts"]
        for name in starts:
            reasons += world.find_fault(starts | {name: starts[name] - 1})
        assert "no start for" in world.find_fault(dict(list(starts.items())[1:]))
    for cause in ("cannot start before", "has ended", "at least", "same time", "unavailable"):
        assert cause in reasons


def test_plans_that_nearly_work_fail():
    for item in items(PLANNING, 5, 5):
        plan = solved(PLANNING, item)["plan"]
        for wrong in (plan[:-1], plan[1:], [*plan, plan[-1]], [*plan, "Nobody"], []):
            grade = graded(item, {"plan": wrong})
            assert not grade.passed
            assert "format_failure" not in grade.details
    [item] = items(PLANNING, 1, 1)
    assert "the best takes 1" in graded(item, {"plan": solved(PLANNING, item)["plan"] * 2}).reason


def test_the_usual_spellings_of_a_plan_pass():
    [item] = items(PLANNING, 3, 1)
    plan, noun = solved(PLANNING, item)["plan"], PLANNING.world(item).panel.place.action
    named = [f"{noun} {name.upper()}" for name in plan]
    for value in (
        plan,
        {"Plan": named, "total": 3},
        {"plan": ", ".join(plan), "impossible": False},
    ):
        assert graded(item, value).passed
    [item] = items(SCHEDULING, 3, 1)
    starts = solved(SCHEDULING, item)["starts"]
    for spell in (float, str, lambda start: {"start": start}):
        assert graded(item, {name.lower(): spell(at) for name, at in starts.items()}).passed
    assert grade_of(item, [f"```json\n{json.dumps(starts)}\n```\nThat is the best."]).passed


@both
def test_impossible_is_right_only_where_there_is_no_plan(family):
    [possible], [impossible] = items(family, 3, 1), items(family, 3, 1, impossible=True)
    for reply in ('{"impossible": true}', "Impossible.", '{"plan": "impossible"}'):
        assert grade_of(impossible, [reply]).passed
        assert not grade_of(possible, [reply]).passed
    for reply in ('{"impossible": false}', "It is not impossible.", '{"plan": []}', ""):
        assert not grade_of(impossible, [reply]).passed


@both
def test_an_unreadable_reply_is_a_failure_of_format(family):
    [item] = items(family, 2, 1)
    for reply in ("", "First the one, then the other.", "[1, 2]", '{"steps": 3}', "1e999999"):
        assert grade_of(item, [reply]).details == {"format_failure": True}


@both
def test_the_later_of_a_plan_and_a_verdict_in_words_counts(family):
    [item] = items(family, 2, 1)
    plan = json.dumps(solved(family, item))
    assert grade_of(item, [f"Answer: impossible\nNo, I missed a way.\n{plan}"]).passed
    assert not grade_of(item, [f"{plan}\nThat fails.\nAnswer: impossible"]).passed
