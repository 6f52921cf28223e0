"""Answer questions from an invented web, cite each source, and write it up twice."""

import asyncio
from dataclasses import dataclass, field

from simplebench.kinds.exchange import Exchange
from simplebench.kinds.family import Draw, WorldFamily
from simplebench.kinds.grade import Grade
from simplebench.kinds.research.corpus import Corpus, written
from simplebench.kinds.research.desk import (
    NOTES,
    NOTES_FORM,
    PAGE,
    PAGE_RULES,
    undone_steps,
    write_tool,
)
from simplebench.kinds.research.drawing import (
    OUTDATED_FROM,
    PLANS_FROM,
    UNANSWERED_FROM,
    draw_corpus,
)
from simplebench.kinds.research.findings import NOT_FOUND, expected_of, finding_flaws, page_flaws
from simplebench.kinds.research.flaws import Flaw
from simplebench.kinds.research.notes import bare, citation_flaws, read_notes
from simplebench.kinds.research.webpage import WebPage
from simplebench.kinds.toolbox import Toolbox, ToolError, string, tool
from simplebench.kinds.tools.faults import shown, turn_limit
from simplebench.kinds.words import numbered

FLAWS_KEPT = 10


@dataclass
class Research:
    corpus: Corpus
    prompt: str
    files: dict[str, str] = field(default_factory=dict)
    fetched: set[str] = field(default_factory=set)

    async def play(self, exchange: Exchange) -> Grade:
        exchange.expected = {one.label: expected_of(one) for one in self.corpus.questions}
        exchange.details["files"] = self.files
        tools = [
            tool("web_search", "Find pages.", self._search, query=string("A name or keywords.")),
            tool("fetch_content", "Read a page.", self._fetch, url=string("From a search result.")),
            write_tool(self.files),
        ]
        box = Toolbox(exchange, tools)
        exchange.begin(self.prompt)
        # Enough to search for and read every page, one call a turn.
        if await box.converse(max_turns=2 * len(self.corpus.pages) + 8) is None:
            return turn_limit(box.turns).grade()
        flaws = list(undone_steps(("web_search", "fetch_content"), box.log, self.files))
        flaws = flaws or await asyncio.to_thread(self._flaws_of_files)
        if not flaws:
            return Grade.of(True, "Every finding is right, cited and on the page.")
        more = f" There are {len(flaws)} flaws in all." if len(flaws) > 1 else ""
        kept = [str(flaw) for flaw in flaws[:FLAWS_KEPT]]
        return Grade.of(False, f"{flaws[0]}{more}", fault=flaws[0].name, flaws=kept)

    def _search(self, query: str) -> list[dict[str, str]] | str:
        return [
            {"id": page.id, "title": page.title, "url": page.url, "snippet": page.sentences[0]}
            for page in self.corpus.search(query)
        ] or "No results. Search for the name of an organisation."

    def _fetch(self, url: str) -> dict[str, str]:
        page = next((page for page in self.corpus.pages if bare(page.url) == bare(url)), None)
        if page is None:
            raise ToolError(f"There is no page at {shown(url)}. Use a url from web_search.")
        self.fetched.add(page.id)
        text = " ".join(page.sentences)
        return {"id": page.id, "url": page.url, "published": written(page.published), "text": text}

    def _flaws_of_files(self) -> list[Flaw]:
        notes, page = read_notes(self.files[NOTES]), WebPage(self.files[PAGE])
        flaws = (
            *finding_flaws(self.corpus, notes, self.fetched),
            *citation_flaws(notes, {one.id: one.url for one in self.corpus.pages}),
            *page.flaws(),
            *page_flaws(self.corpus, page.text),
        )
        return list(dict.fromkeys(flaws))


def build(draw: Draw) -> Research:
    corpus = draw_corpus(draw.rng, draw.level)
    return Research(corpus, _prompt(corpus, draw.level))


def _prompt(corpus: Corpus, level: int) -> str:
    reading = [
        (1, "Find pages with web_search, and read them with fetch_content."),
        (OUTDATED_FROM, "Where pages disagree, the newest holds."),
        (PLANS_FROM, "What is only planned or hoped for does not count."),
    ]
    writing = [
        (1, f"Save {NOTES} with write_file, in the form below."),
        (1, "Each question gets a bullet with its label, one exact answer, and the id of the page"),
        (1, "that states it. Cite only pages that you have read and that bear on the question."),
        (OUTDATED_FROM, "Mention another value only to call it outdated or wrong."),
        (UNANSWERED_FROM, f'If you have read the pages and none answers, write "{NOT_FOUND}".'),
        (1, "Under Sources, list each page that you cite."),
    ]
    steps = [
        " ".join(rule for since, rule in rules if level >= since) for rules in (reading, writing)
    ]
    questions = "\n".join(f"{one.label}: {one.text}" for one in corpus.questions)
    opening = "Research this question." if level == 1 else "Research these questions."
    return (
        f"{opening}\n\n{questions}\n\n{numbered([*steps, PAGE_RULES, 'Then reply: Done.'])}\n\n"
        f"The form of {NOTES}:\n\n{NOTES_FORM}"
    )


FAMILY = WorldFamily(
    "grounded-research", "research", "Answer from searched pages, and cite each fact.", build
)
