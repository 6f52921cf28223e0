"""Checks the findings and the page against the corpus."""

import re
from collections.abc import Collection, Iterator

from simplebench.kinds.research.corpus import Corpus, Question, written
from simplebench.kinds.research.flaws import Flaw, FlawName
from simplebench.kinds.research.mentions import Mention, Value, counts_in, dates_in, names_in, plain
from simplebench.kinds.research.notes import Finding, Notes
from simplebench.kinds.research.stance import hedged, weights

NOT_FOUND = "not found"
_GIVES_UP = re.compile(
    r"\b(?:unknown|unavailable|unanswered|undisclosed|n/a|none of the|unable to"
    r"|no (?:\w+ ){0,2}(?:sources?|pages?|information|data|answer|figure|number|count"
    r"|record|mention)"
    r"|(?:not|\w+n't|cannot|never) (?:\w+ ){0,2}(?:found|find|stated?|given?|known|available|say"
    r"|mention(?:ed)?|report(?:ed)?|specif(?:y|ied)|provided?|list(?:ed)?|determined?|answer(?:ed)?))\b"
)
_DENIAL = re.compile(r"(?:\bnot|n't|\bno longer|\bnever)(?: have| be| in| by| on| employ)? $")


def finding_flaws(corpus: Corpus, notes: Notes, fetched: Collection[str]) -> Iterator[Flaw]:
    for question in corpus.questions:
        own = [finding for finding in notes.findings if finding.label == question.label]
        if not own:
            yield Flaw("bad format", f"no bullet in research.md starts with {question.label}")
            continue
        text = plain("; ".join(finding.text for finding in own))
        mentions = _mentions(corpus, question, text)
        if flaw := _answer_flaw(question, text, mentions):
            yield flaw
        else:
            yield from _support_flaws(question, own, fetched)


def page_flaws(corpus: Corpus, page_text: str) -> Iterator[Flaw]:
    text = plain(page_text)
    for question in corpus.questions:
        if question.answer is None:
            shows = bool(_GIVES_UP.search(text))
        else:
            shows = any(one.value == question.answer for one in _mentions(corpus, question, text))
        if not shows:
            detail = f"page.html does not show {question.label}'s finding ({expected_of(question)})"
            yield Flaw("bad page", detail)


def expected_of(question: Question) -> str:
    return NOT_FOUND if question.answer is None else written(question.answer)


def _mentions(corpus: Corpus, question: Question, text: str) -> list[Mention]:
    """The values in the text that could be meant as the answer, in order."""
    if question.sort == "count":
        # How much a figure changed is no second answer.
        changes = {
            abs(question.answer - old)
            for old in question.outdated
            if isinstance(old, int) and isinstance(question.answer, int)
        } - {question.answer, *question.outdated}
        return [one for one in counts_in(text) if one.value not in changes]
    if question.sort == "date":
        published = {page.published for page in question.pages}
        found = [one for one in dates_in(text) if one.value not in published]
        return sorted(found, key=lambda one: one.start)
    subjects = {page.subject for page in corpus.pages}
    names = (
        value
        for page in corpus.pages
        for value in page.values
        if isinstance(value, str) and value not in subjects
        if (" " in value) == (question.sort == "person")
    )
    return list(names_in(text, names))


def _answer_flaw(question: Question, text: str, mentions: list[Mention]) -> Flaw | None:
    label, answer = question.label, question.answer
    years = [
        page.published.year for page in question.pages if set(page.values) & set(question.outdated)
    ]
    weight = weights(text, mentions, years)
    # A figure that is credited to the namesake by name is not given as the answer.
    credited: set[Value] = set()
    if question.namesake.lower() in text:
        credited = {v for p in question.pages if p.subject == question.namesake for v in p.values}
    others = [value for value in weight if value != answer and value not in credited]

    if answer is None:
        in_corpus = {value for page in question.pages for value in page.values}
        guesses = [value for value in others if value not in in_corpus or weight[value] >= -2]
        if guesses or (weight and not _GIVES_UP.search(text)):
            guess = written((guesses or list(weight))[0])
            return Flaw("invented answer", f"no source answers {label}, but it gives {guess}")
        if not _GIVES_UP.search(text):
            return Flaw("wrong answer", f"no source answers {label}, but it does not say so")
        return None

    right = written(answer)
    if not weight:
        name: FlawName = "missing answer" if _GIVES_UP.search(text) else "wrong answer"
        return Flaw(name, f"{label} does not give {right}")
    own = [one for one in mentions if one.value == answer]
    if all(_DENIAL.search(text[max(0, one.start - 24) : one.start]) for one in own):
        given = max(others or weight, key=weight.__getitem__)
        return _instead(question, given, right)
    if hedged(text, mentions, answer):
        return Flaw("several answers", f"{label} offers {right} only as one possibility")
    for other in others:
        if weight[other] > weight[answer]:
            return _instead(question, other, right)
        # Calling one value current sets an outdated one aside, but no other.
        implied = other in question.outdated and weight[answer] > weight[other]
        if not implied and (weight[other] >= 0 or weight[other] == weight[answer]):
            return Flaw("several answers", f"{label} gives {written(other)} as well as {right}")
    return None


def _instead(question: Question, given: Value, right: str) -> Flaw:
    if given == question.answer:
        return Flaw("wrong answer", f"{question.label} denies {right}")
    name: FlawName = "outdated answer" if given in question.outdated else "wrong answer"
    return Flaw(name, f"{question.label} gives {written(given)}, not {right}")


def _support_flaws(
    question: Question, own: list[Finding], fetched: Collection[str]
) -> Iterator[Flaw]:
    label, pages = question.label, {page.id: page for page in question.pages}
    cited = [source for finding in own for source in finding.cited]
    if question.answer is None:
        if not any(
            page.subject == question.subject and page.id in fetched for page in pages.values()
        ):
            yield Flaw(
                "unread source", f"{label} gives up without reading about the {question.subject}"
            )
    elif not any(source in pages and question.answer in pages[source].values for source in cited):
        yield Flaw("wrong citation", f"{label} cites no source that states {expected_of(question)}")
    for source in cited:
        if source not in pages:
            yield Flaw("wrong citation", f"{label} cites {source}, which has no bearing on it")
        elif source not in fetched:
            yield Flaw("unread source", f"{label} cites {source}, which was never fetched")
