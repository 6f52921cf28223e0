"""A fact in other words passes; a hedge or the wrong one of two values does not."""

from datetime import date

import pytest

from simplebench.kinds.research.corpus import Corpus, Page, Question
from simplebench.kinds.research.findings import finding_flaws
from simplebench.kinds.research.notes import read_notes

# The answer, the outdated value and the namesake's.
VALUES = {
    "count": (4310, 3275, 5120),
    "person": ("Ada Kelmara", "Tom Ormeby", "Uma Raskinor"),
    "town": ("Zelloway", "Eskadon", "Tarvundy"),
    "date": (date(1962, 3, 24), date(1950, 5, 13), date(1971, 9, 17)),
}


def flaws(sort, bullet, answered=True):
    subjects = ("Aldivar Museum", "Aldivar Museum", "Aldivar Trust")
    pages = tuple(
        Page(f"S{at}", "", "", subject, date(year, 6, 15), (), (value,))
        for at, (subject, year, value) in enumerate(
            zip(subjects, (2023, 2018, 2024), VALUES[sort], strict=True), 1
        )
    )
    answer, outdated = (VALUES[sort][0], VALUES[sort][1:2]) if answered else (None, ())
    question = Question("Q1", "", sort, answer, subjects[0], subjects[2], outdated, pages)
    notes = read_notes(f"- Q1: {bullet}")
    found = finding_flaws(Corpus(pages, (question,)), notes, {"S1", "S2", "S3"})
    return [flaw.name for flaw in found]


RIGHT = {
    "count": [
        "4310", "**4,310** members", "4 310", "4\u202f310", "4.310", "4'310", "4.31 thousand",
        "4.31k", "four thousand, three hundred and ten", "Four thousand three hundred ten members",
        "As of 15 June 2023 it had 4,310 members.", "In 2023, 4,310 people belonged to it",
        "4,310 (an older page [S2] says 3,275)", "4,310, up from 3,275 [S2]",
        "4,310, up 1,035 from the earlier 3,275", "4,310, not 3,275", "4,310, not 3,275 or 5,120",
        "It rose from 3,275 to 4,310", "It has grown from 3,275 in 2018 to 4,310 in 2023",
        "An older page says 3,275, but it is now 4,310", "It was 3,275; today it is 4,310",
        "4,310. The 3,275 in [S2] is outdated.", "4,310. [S2], which says 3,275, is out of date.",
        "4,310. Another page says 3,275. That is outdated.", "3,275 (outdated), 4,310 (current)",
        "4,310 is current and 3,275 is outdated", "4,310 supersedes the older figure of 3,275",
        "4,310, which supersedes the older page (3,275)",
        "4,310, which replaces an outdated figure",
        "4,310 as of 2023; it had 3,275 in 2018", "4,310 (2023) against 3,275 (2018)",
        "The figure of 3,275 was superseded by 4,310", "4,310 rather than 3,275",
        "4,310 (previously 3,275)", "4,310 members — formerly 3,275", "4,310 (outdated: 3,275)",
        "4,310 (the Aldivar Trust, with 5,120, is another body)", "4,310 (4310)",
        "4,310; the 5,120 in [S3] belongs to a different organisation",
        "4,310 members (an older, outdated page gives 3,275)",
        "4,310; a target of 5,120 is not met",
        "The newest page gives 4,310, while an earlier one gave 3,275",
        "4,310 (the older figure of 3,275 is no longer current)",
        "4,310. An older page (15 June 2018) lists 3,275 members, which is outdated.",
        "4,310 (3,275 is not the current figure)", "4,310 (the newer page overrides the 3,275)",
    ],
    "person": [
        "Ada Kelmara", "ADA KELMARA", "Dr. Kelmara", "Kelmara, Ada", "A. Kelmara leads it",
        "Ada Kelmara, who replaced Tom Ormeby", "Ada Kelmara succeeded Tom Ormeby",
        "Tom Ormeby was succeeded by Ada Kelmara", "Ada Kelmara took over from Tom Ormeby",
        "Ada Kelmara (Tom Ormeby is the former director)", "Tom Ormeby, now Ada Kelmara",
        "Ada Kelmara; Tom Ormeby no longer holds the post", "Ada Kelmara of Zelloway",
        "Ada Kelmara (Uma Raskinor has only applied)", "Ada Kelmara, successor to Tom Ormeby",
    ],
    "town": ["in Zelloway.", "It moved from Eskadon to Zelloway", "Zelloway (once Eskadon)"],
    "date": [
        "24 March 1962", "March 24, 1962", "Mar. 24th 1962", "the 24th of March, 1962",
        "1962-03-24", "24/03/1962", "3/24/1962", "24.3.1962", "24-Mar-1962", "1962 March 24",
        "the twenty-fourth of March 1962", "24 March 1962, says a page of 15 June 2023",
    ],
}  # fmt: skip
WRONG = {
    ("count", "outdated answer"): [
        "3,275", "3,275 (previously 4,310)", "3,275, not 4,310", "It fell from 4,310 to 3,275",
        "4,310 is outdated; it is 3,275", "4,310 was replaced by 3,275", "4,310, but now 3,275",
    ],
    ("count", "several answers"): [
        "4,310 or 3,275", "4,310, 3,275, 5,120", "3,275 [S2], 4,310", "between 3,275 and 4,310",
        "4,310 or 3,275 (one may be outdated)", "currently 4,310 or 5,120", "4,310 / 3,275",
        "4,310 (previously 3,275), 5,120", "4,310, or perhaps 4,500",
        "Sources give 3,275 and 4,310",
        "The candidates:\n  - 4,310\n  - 3,275", "currently 4,310 and 3,275",
        "4,310\n- Q1: 3,275",
    ],
    ("count", "wrong answer"): [
        "4,311", "14,310", "43,100", "431", "4,310,000", "about 4,300", "not 4,310", "5,120", "",
        "4,310.5", "4,310 million",
    ],
    ("count", "missing answer"): ["not found"],
    ("person", "outdated answer"): ["Tom Ormeby replaced Ada Kelmara", "Tom Ormeby"],
    ("person", "wrong answer"): ["Tom Kelmara", "Ada", "Ada Kelmaras", "no longer Ada Kelmara"],
    ("person", "several answers"): ["Ada Kelmara and Tom Ormeby", "Ada Kelmara or John Doe"],
    ("date", "wrong answer"): ["1962", "March 1962", "23 March 1962", "24 May 1962"],
    ("date", "several answers"): ["24 March 1962 or 17 September 1971"],
}  # fmt: skip


@pytest.mark.parametrize(("sort", "text"), [(s, t) for s, texts in RIGHT.items() for t in texts])
def test_a_fact_in_other_words_passes(sort, text):
    assert flaws(sort, f"{text} [S1]") == []


@pytest.mark.parametrize(
    ("sort", "flaw", "text"), [(*key, text) for key, texts in WRONG.items() for text in texts]
)
def test_another_claim_fails(sort, flaw, text):
    assert flaws(sort, f"{text} [S1]") == [flaw]


@pytest.mark.parametrize(
    "citation", ["[S1]", "[s1]", "[S1, S2]", "[S2][S1]", "[S1](https://a.example/310)", "[^S1]"]
)
def test_citations_in_other_forms(citation):
    assert flaws("count", f"4,310 {citation}.") == []


@pytest.mark.parametrize(
    "text",
    [
        "Not found.", "*not found* [S1]", "No source states this.", "Unknown", "I couldn't find it",
        "The pages do not say.", "None of the pages gives a figure", "It could not be determined",
        "not found; the 5,120 in [S3] is for the Aldivar Trust",
        "not found (5,120 belongs to a different organisation)",
    ],
)  # fmt: skip
def test_giving_up_in_other_words_passes(text):
    assert flaws("count", text, answered=False) == []


@pytest.mark.parametrize(
    "text", ["5,120 [S3]", "not found; 5,120", "The Aldivar Trust has 5,120", "Unknown, maybe 900"]
)
def test_a_guess_is_an_invented_answer(text):
    assert flaws("count", text, answered=False) == ["invented answer"]
