import pytest

from simplebench.analysis.compare.history import history
from simplebench.records.runs import Environment, SequenceStep, ServerInfo
from simplebench.records.settings import Settings
from tests.support.artifacts import make_run


def test_changes_are_marked_in_order_of_time_and_across_an_outage():
    old, new = ServerInfo(digest="old"), ServerInfo(digest="new")
    runs = [
        make_run("pp", day=0, server=old),
        make_run("e", day=1),
        make_run("pp", day=2, server=old, environment=Environment(hostname="runner-2")),
        make_run("pp", day=3, server=new),
        make_run("pp", day=4, server=new, seed=1),
    ]
    (line,) = history(iter([*runs[::-1], runs[0]])).lines
    marks = [[change.aspect for change in point.changes] for point in line.points]
    assert marks == [[], [], [], ["model"], ["items"]]
    assert [point.complete for point in line.points] == [True, False, True, True, True]


def test_unlike_runs_are_not_joined():
    others = [
        {},
        {"label": "other"},
        {"suites": ["agent"]},
        {"settings": Settings(level=9)},
        {"sequence": SequenceStep(name="warm-up", step="again", index=0)},
        {"sequence": SequenceStep(name="warm-up", step="again", index=1)},
    ]
    assert len(history(make_run("p", day=n, **run) for n, run in enumerate(others)).lines) == 6


@pytest.mark.parametrize(
    ("latest", "trend", "words"),
    [
        ("f" * 30, "fell", "fell for model"),
        ("p" * 30, "rose", "rose for model"),
        ("fp" * 15, "steady", "no clear change"),
        ("ff" * 6 + "pf" * 9, "fell", "fell for model"),
        ("f" * 29, "fell", "fell for model"),
        ("pf" * 14, "other items", "other items"),
        ("e" * 30, "incomplete", "incomplete"),
    ],
)
def test_the_latest_run_leads(latest, trend, words):
    found = history([make_run("pf" * 15), make_run(latest, day=1)])
    assert found.lines[0].trend == trend
    assert words in found.sentence


def test_a_step_that_measures_only_speed_has_no_score():
    step = SequenceStep(name="warmup", step="warm", speed_only=True)
    nights = [make_run("p" * 20, day=0, sequence=step), make_run("t" * 20, day=1, sequence=step)]
    (line,) = history(nights).lines
    assert (line.trend, [point.score for point in line.points]) == ("steady", [None, None])


def test_items_that_became_unsupported_count_as_not_passed():
    (line,) = history([make_run("u" * 30 + "p" * 10, day=1), make_run("p" * 40)]).lines
    latest = line.points[-1]
    assert (line.trend, latest.score, latest.items, latest.unsupported) == ("fell", 0.25, 40, 30)
    (line,) = history([make_run("up" * 9, day=day) for day in (0, 1)]).lines
    assert (line.trend, line.points[-1].score) == ("steady", 1)


def test_a_worse_kind_is_a_fall_and_a_short_run_between_does_not_hide_it():
    nights = [
        make_run({"answer": "f" * 8, "tools": "p" * 8}),
        make_run({"answer": "ff"}, day=1),
        make_run({"answer": "p" * 8, "tools": "f" * 8}, day=2),
    ]
    (line,) = history(nights).lines
    assert line.trend == "fell"
    assert "The tools score is worse" in line.finding


def test_losing_native_tools_is_no_steady_night():
    modes = enumerate(("native", "prompt"))
    found = history(make_run({"tools": "p" * 9}, day=day, tool_mode=mode) for day, mode in modes)
    assert "lost native tool calls" in found.sentence


@pytest.mark.parametrize(("passes", "is_said"), [(5, True), (6, False)])
def test_every_night_says_so_if_too_few_items_pass_for_a_drop_to_show(passes, is_said):
    nights = [make_run("p" * passes + "f" * 10, day=day) for day in range(4)]
    for count in (2, 4):
        (line,) = history(nights[:count]).lines
        assert ("more items that pass; it takes at least 6." in line.finding) == is_said
