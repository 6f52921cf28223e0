from simplebench.analysis.compare.identity import distinct_names
from simplebench.analysis.compare.ranking import rank
from simplebench.report.rankings import choices_grid
from tests.support.artifacts import make_run


def scoring(label, passes, items=40, **run):
    return make_run("p" * passes + "f" * (items - passes), label=label, **run)


def order(ranking):
    return [(standing.run.name, standing.rank) for standing in ranking.standings]


def test_runs_share_a_rank_unless_the_gap_is_real():
    ranking = rank([scoring("low", 10), scoring("top", 32), scoring("near", 30)])
    assert order(ranking) == [("top", 1), ("near", 1), ("low", 3)]
    assert ranking.sentence == (
        "top scores highest, 80.0% on 40 items, but is not clearly ahead of near."
    )


def test_gaps_are_corrected_for_their_number():
    assert "a is best" in rank([scoring("a", 36), scoring("b", 30)]).sentence
    ranking = rank([scoring("a", 36), scoring("b", 30), scoring("c", 30)])
    assert not any(gap.real for gap in ranking.gaps)


def test_runs_on_other_items_are_not_ranked():
    ranking = rank([scoring("a", 40), scoring("b", 1, seed=1)])
    assert (ranking.same_items, ranking.gaps) == (False, [])
    assert order(ranking) == [("a", None), ("b", None)]
    assert "cannot be ranked" in ranking.sentence


def test_scores_are_over_the_items_that_all_runs_have():
    ranking = rank([scoring("short", 9, items=10), scoring("long", 10)])
    assert [(s.run.name, s.score) for s in ranking.standings] == [("long", 1), ("short", 0.9)]
    assert "(10)" in ranking.notes[0]


def test_a_model_gains_nothing_by_not_supporting_items():
    ranking = rank([make_run("ppuu", label="a"), make_run("pppf", label="b")])
    assert [(s.run.name, s.score) for s in ranking.standings] == [("b", 0.75), ("a", 0.5)]


def test_a_run_that_broke_off_comes_last_and_costs_the_others_nothing():
    ranking = rank([make_run("p" + "e" * 39, label="cut"), scoring("a", 30), scoring("b", 10)])
    assert order(ranking) == [("a", 1), ("b", 2), ("cut", None)]
    assert ranking.standings[0].items == 40
    assert "cut is incomplete" in ranking.notes[0]


def test_other_graders_are_not_tested_against():
    ranking = rank([scoring("a", 40), scoring("b", 1, result={"grader_version": 2})])
    assert "regrade" in ranking.sentence


def test_one_run_and_none():
    assert rank([scoring("a", 20)]).sentence == "a scores 50.0% on 40 items."
    assert rank([]).sentence == rank([make_run("e")]).sentence == "Nothing could be scored."


def test_names_say_no_more_than_they_must():
    runs = [make_run("p", label="a", tag="cold"), make_run("p", label="a", tag="warm")]
    runs += [make_run("p", label="b", tag="cold"), *[make_run("p", label="c")] * 2]
    assert distinct_names([run.run for run in runs]) == ["a cold", "a warm", "b", "c #4", "c #5"]


def test_an_exact_tie_names_no_leader():
    tied = [scoring("a", 30), scoring("b", 30)]
    assert rank([*tied, scoring("low", 5)]).sentence == "a and b tie at 75.0% on 40 items."
    assert rank([scoring("near", 29), *tied]).sentence == (
        "a and b tie at 75.0% on 40 items. That is not clearly ahead of near."
    )
    many = rank([scoring(name, 30) for name in "abcd"])
    assert many.sentence == "a and 3 other runs tie at 75.0% on 40 items."


def test_rounding_does_not_break_a_tie():
    def trials(*passes):
        return ["p" * count + "f" * (10 - count) for count in passes]

    runs = {"a": trials(1, 2), "b": trials(3, 0)}  # 0.1 + 0.2 is not 0.3 in floats
    ranking = rank([make_run(own, label=name, variant={"k": name}) for name, own in runs.items()])
    assert ranking.sentence == "a and b tie at 15.0% on 2 items."
    assert "score the same" in ranking.choices[0].sentence
    assert [row[3][:4] for row in choices_grid(ranking).rows] == ["tied", "tied"]
