import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from simplebench.kinds.research.families.grounded_research import FAMILY
from simplebench.records.messages import Message
from simplebench.suites.resolve import open_suite
from tests.support.researcher import HEAD, files_of, notes_of, researcher
from tests.support.scripted import call, grade_of

LEVELS = range(1, 11)


def world(level, seed=0, index=0):
    return FAMILY.world(FAMILY.item(level, seed, index))


def graded(write=files_of, level=3, index=0):
    return grade_of(FAMILY.item(level, 0, index), researcher(write))


def edited(name, pattern, replacement):
    def write(found, pages):
        files = files_of(found, pages)
        files[name], changes = re.subn(pattern, replacement, files[name])
        assert changes
        return files

    return write


def rewording(choose, word):
    """Rewrites the bullet of the first finding that `choose` accepts."""

    def write(found, pages):
        chosen = next(filter(choose, found))
        bullets = {one.label: one.bullet for one in found} | {chosen.label: word(chosen, pages)}
        return files_of(found, pages) | {"research.md": notes_of(bullets, pages)}

    return write


def is_disputed(found):
    return len(found.claims) > 1


@pytest.mark.parametrize("level", LEVELS)
def test_an_independent_researcher_passes(level):
    for index in range(24 // level):
        grade = graded(level=level, index=index)
        assert grade.passed, grade.reason
        assert set(grade.details["files"]) == {"research.md", "page.html"}


@pytest.mark.parametrize("level", LEVELS[1:])
def test_the_outdated_value_fails(level):
    def outdated(one, _):
        value, page = one.claims[1]
        return f"{value} [{page['id']}]"

    assert graded(rewording(is_disputed, outdated), level).details["fault"] == "outdated answer"


@pytest.mark.parametrize("level", LEVELS)
def test_no_constant_reply_passes(level):
    item = FAMILY.item(level, 0, 0)
    assert grade_of(item, [""]).details["fault"] == "tool not used"
    files = graded(level=level).details["files"]
    assert not graded(lambda *_: files, level, index=1).passed

    def gives_up(found, pages):
        notes = notes_of({one.label: "not found" for one in found}, pages)
        return {"research.md": notes, "page.html": f"{HEAD}not found"}

    assert graded(gives_up, level).details["fault"] == "missing answer"


@pytest.mark.parametrize("level", [1, 4])
def test_two_seeds_share_no_items(level):
    first, second = ({world(level, seed, at).prompt for at in range(200)} for seed in (0, 1))
    assert len(first & second) < 2 and len(first) > 195


def test_corpora_are_sound_and_grow():
    sizes = []
    for level in LEVELS:
        corpora = [world(level, seed).corpus for seed in range(25)]
        for corpus in corpora:
            assert len(corpus.questions) == level
            assert all(re.match(r"https://\w+\.example/", page.url) for page in corpus.pages)
            assert len({page.url for page in corpus.pages}) == len(corpus.pages)
            assert any(one.answer is None for one in corpus.questions) == (level >= 3)
            assert any(one.outdated for one in corpus.questions) == (level >= 2)
        sizes.append(sum(len(corpus.pages) for corpus in corpora))
    assert sizes == sorted(set(sizes))


def test_a_whole_question_as_the_query_finds_every_page_of_its_subject():
    for seed in range(5):
        corpus = world(10, seed).corpus
        for one in corpus.questions:
            found = corpus.search(f"{one.subject}'s current members, director or head office?")
            assert {page for page in corpus.pages if page.subject == one.subject} <= set(found)


def test_the_suite_has_six_items():
    assert sorted(item.level for item in open_suite("research").items) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("name", "pattern", "replacement"),
    [
        ("research.md", r"- (Q\d):", r"* **\1.**"),
        ("research.md", r"- Q(\d):", r"\1. Question \1 –"),
        ("research.md", r"(Q\d): ", r"\1: What was asked?\n  - Answer: "),
        ("research.md", r"(Q\d): ", r"\1: The answer is\n  "),
        ("research.md", r"(?s)(- Q1[^\n]*\n)(.*)\n## S", r"\2\1\n## S"),
        ("research.md", r"\n", "\r\n"),
        ("research.md", r"- \[(S\d+)\] (\S+)", r"- [\1](\2)"),
        ("research.md", r"- \[(S\d+)\] (\S+)", r"1. **\1**: [\2](\2/)."),
        ("research.md", r"- \[(S\d+)\] (\S+)", r"[\1] A title\n    <\2>"),
        ("research.md", r"## Findings", "# Report\n\nAn introduction.\n\n## Findings"),
        ("page.html", "<ul>", '<a href="https://gazette.example/">a link</a><ul>'),
        ("page.html", "<ul>", '<img src="data:image/gif;base64,R0"><![if x]><ul>'),
        ("page.html", "<ul>", "<style>p{fill:url(#a);background:url('data:,')}</style><ul>"),
        ("page.html", r"<li>Q(\d): (.*?)</li>", r"<tr><td>\1</td><td><b>\2</b></td></tr>"),
        ("page.html", r'name="viewport" (content=".*?")', r"\1 NAME=Viewport"),
    ],
)
def test_other_layouts_pass(name, pattern, replacement):
    grade = graded(edited(name, pattern, replacement))
    assert grade.passed, grade.reason


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "reason"),
    [
        ("research.md", r"- Q2.*\n", "", "no bullet in research.md starts with Q2"),
        ("research.md", r" \[S\d+\]\n", "\n", "cites no source that states"),
        ("research.md", "## Sources", "", "no '## Sources'"),
        ("research.md", r"- \[S\d+\] .*", "", "does not list"),
        ("research.md", r"(- \[S\d+\]) (.*)\n(- \[S\d+\]) (.*)", r"\1 \4\n\3 \2", "does not list"),
        ("research.md", r"\Z", "- [S99] a book", "there is no source S99"),
        ("research.md", r"\Z", "- https://wiki.example/x", "no source has the address"),
        ("research.md", "not found", "about 5,000", "Invented answer"),
        ("research.md", "not found", "not found, but probably not over 5,000", "Invented answer"),
        ("research.md", "not found", "very many", "does not say so"),
        ("page.html", "Findings", " ", "no <title>"),
        ("page.html", "device-width", "900", "no viewport"),
        ("page.html", "<ul>", "<script>1</script><ul>", "has a script"),
        ("page.html", "<ul>", '<link rel="stylesheet" href="a.css"><ul>', 'loads "a.css"'),
        ("page.html", "<ul>", '<img src="//cdn.example/a.png"><ul>', "not self-contained"),
        ("page.html", "<ul>", '<style>@import "a.css";</style><ul>', "not self-contained"),
        ("page.html", "<ul>", '<ul style="background: URL( a.png )">', "not self-contained"),
        ("page.html", r"(<li>Q1.*?</li>)", r"<!-- \1 -->", "does not show Q1"),
        ("page.html", "not found", "", "(not found)"),
    ],
)
def test_near_misses_fail(name, pattern, replacement, reason):
    grade = graded(edited(name, pattern, replacement))
    assert not grade.passed and reason in grade.reason


def test_each_fact_is_checked_against_the_source_cited_for_it():
    swapped = rewording(is_disputed, lambda one, _: f"{one.value} [{one.claims[1][1]['id']}]")
    assert "cites no source that states" in graded(swapped).reason
    everything = rewording(
        is_disputed, lambda one, pages: f"{one.value} [{', '.join(page['id'] for page in pages)}]"
    )
    assert "has no bearing" in graded(everything).reason


@pytest.mark.parametrize("name", ["research.md", "page.html"])
def test_both_files_are_needed(name):
    grade = graded(lambda found, pages: {name: files_of(found, pages)[name]})
    assert grade.details["fault"] == "missing file" and list(grade.details["files"]) == [name]


def test_right_files_without_the_reading_fail():
    files = graded().details["files"]
    writes = [call("write_file", path=path, content=text) for path, text in files.items()]
    corpus = world(3).corpus
    namesake = next(p for p in corpus.pages if p.subject == corpus.questions[0].namesake)
    search, fetch = call("web_search", query="x"), call("fetch_content", url=namesake.url)
    item = FAMILY.item(3, 0, 0)
    assert "web_search" in grade_of(item, [fetch, writes]).reason
    assert "fetch_content" in grade_of(item, [search, writes]).reason
    flaws = grade_of(item, [search, fetch, writes]).details["flaws"]
    assert sum("never fetched" in flaw for flaw in flaws) == 2
    assert sum("gives up without reading" in flaw for flaw in flaws) == 1


def test_a_model_that_never_stops_meets_the_turn_limit():
    grade = grade_of(FAMILY.item(1, 0, 0), lambda *_: call("fetch_content", url="nowhere"))
    assert grade.details["fault"] == "turn limit"


def test_files_are_kept_when_a_reply_is_cut_off():
    replies = [
        call("write_file", path="../page.html", content="a"),
        call("write_file", path="page.html", content="b" * 30_001),
        call("write_file", path="./research.md", content="c"),
        Message(role="assistant", finish="length"),
    ]
    grade = grade_of(FAMILY.item(1, 0, 0), replies)
    assert (grade.outcome, grade.details["files"]) == ("truncated", {"research.md": "c"})


PIECES = [
    *"\n\0 ,.()[]<>&#-*/9²٣", "- Q1: ", "- Q2: ", "- Q3: ", "[S1]", "## Sources", "<![", "<!--",
    "<style>", "url(", "https://", "4,310", "9" * 5000, "one hundred ", " to ", " or ", "not ",
    "31.31.1999", "1999-12-13-1999", "14 May 0000", "&#" + "9" * 5000 + ";", "&#x110000;",
]  # fmt: skip


@settings(max_examples=40)
@example("&#" + "9" * 5000 + ";", 0)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.integers(0, 5))
def test_no_file_crashes_the_grader(text, index):
    notes = "".join(f"- Q{number}: {text[:9000]}\n" for number in (1, 2, 3))
    files = {"research.md": notes, "page.html": text[:30_000]}
    assert graded(lambda *_: files, index=index).outcome == "fail"
