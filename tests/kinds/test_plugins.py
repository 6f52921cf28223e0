import asyncio
import threading

import pytest

from simplebench.errors import SimplebenchError
from simplebench.kinds.play import grader_version, play
from simplebench.kinds.plugins import GraderError, grader, load_plugins
from simplebench.records.items import AnswerItem
from simplebench.suites.catalog import FamilyEntry, list_families
from tests.support.packs import forget_plugins, items_of, refusal, write
from tests.support.scripted import grade_of, scripted_exchange

PLUGIN = '''\
from simplebench.kinds.plugins import family, grader

@family
def word_count(rng, level):
    """Write a set number of words."""
    words = rng.between(2, 50 * level)
    return {"prompt": f"Write {words} words.", "expected": words, "grader": "has_words"}

@grader(version=3)
def has_words(item, reply):
    return len(reply.split()) == int(item["expected"]), f"{len(reply.split())} words."
'''
JUDGED = AnswerItem(prompt="Q", expected=[], match="text", grader="judge")


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    forget_plugins(monkeypatch)


def test_a_file_of_families_and_graders_is_a_suite(tmp_path):
    path = write(tmp_path, "mine.py", PLUGIN)
    items = items_of(path)
    assert items == items_of(path) == items_of("word-count") != items_of(path, seed=1)
    item = items[0]
    assert (len(items), item.id, grader_version(item)) == (20, "word-count-L1-0", 3)
    assert grade_of(item, ["<think>Hm.</think>" + "go " * int(item.expected)]).passed
    wrong = grade_of(item, ["go"])
    assert (wrong.outcome, wrong.reason, wrong.expected) == ("fail", "1 words.", item.expected)
    assert FamilyEntry("word-count", "answer", "Write a set number of words.") in list_families()


def test_an_edited_file_replaces_what_it_defined(tmp_path):
    load_plugins([write(tmp_path, "mine.py", PLUGIN)] * 2)
    load_plugins([write(tmp_path, "mine.py", PLUGIN.replace("word_count", "word_total"))])
    assert items_of("word-total")
    assert "Unknown suite" in refusal("word-count")


def test_two_files_cannot_share_a_name(tmp_path):
    with pytest.raises(SimplebenchError, match="both define the family 'word-count'"):
        load_plugins([write(tmp_path, name, PLUGIN) for name in ("a.py", "b.py")])


@pytest.mark.parametrize("kind", ["answer", "instruction"])
def test_a_pack_names_a_grader_that_is_already_loaded(tmp_path, kind):
    path = write(tmp_path, "p.csv", f"prompt,grader,kind,word\nSay rain.,judge,{kind},rain")
    assert "--plugin" in refusal(path)

    @grader
    def judge(item, reply):
        return item["metadata"]["word"] in reply

    [item] = items_of(path)
    assert [grade_of(item, [reply]).passed for reply in ("rain", "sun")] == [True, False]


@pytest.mark.parametrize(
    ("line", "broken", "message"),
    [
        ("def word_count(rng, level):", "def word_count(rng, level)", "line 4: SyntaxError"),
        ("def word_count(rng, level):", "def word_count(rng):", "line 3: word_count must take"),
        ("@family", "raise SystemExit(1)", "line 3: SystemExit"),
        ("50 * level", "50 * levle", "line 6: NameError"),
        ("return {", "{", "it returned 'None'"),
        ('"prompt"', '"promt"', "Did you mean 'prompt'?"),
        ('"grader"', '"note": {1j}.pop, "grader"', "word-count"),
        ("@family", "", "no function marked"),
    ],
)
def test_a_broken_file_is_one_line(tmp_path, line, broken, message):
    assert message in refusal(write(tmp_path, "mine.py", PLUGIN.replace(line, broken)))


@pytest.mark.parametrize("verdict", [lambda: 1 / 0, lambda: next(iter(())), lambda: None, str])
def test_a_grader_without_a_verdict_is_no_wrong_answer(verdict):
    @grader
    def judge(item, reply):
        return verdict()

    with pytest.raises(GraderError, match="The grader 'judge' failed"):
        grade_of(JUDGED, ["x"])


async def test_a_slow_grader_leaves_the_event_loop_free():
    loop, loop_ran = asyncio.get_running_loop(), threading.Event()

    @grader
    def judge(item, reply):
        loop.call_soon_threadsafe(loop_ran.set)
        return loop_ran.wait(30)

    assert (await play(JUDGED, scripted_exchange(["x"]))).passed
