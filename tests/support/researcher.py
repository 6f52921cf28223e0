"""A researcher that works from the prompt and the tools' results alone."""

import json
import re
from dataclasses import dataclass
from datetime import datetime

from tests.support.scripted import call

HEAD = '<!doctype html><title>Findings</title><meta name="viewport" content="width=device-width">'
ROLE = r"owner|main sponsor|landlord|research partner"
NAME = r"[A-Z][a-z]+ [A-Z][a-z]+"
COUNT = r"\d[\d,]*\d"
# The words of a question, those of a sentence that answers it, and the answer's shape.
TOPICS = [
    ("member", "[Mm]ember", COUNT),
    ("employ", "employ", COUNT),
    ("volunteer", "volunteer", COUNT),
    ("visitors", "visitors", COUNT),
    ("director", "director", NAME),
    ("treasurer", "treasurer", NAME),
    ("head office", "head office", r"(?<=in )[A-Z][a-z]+"),
    ("found", "found", NAME),
    ("open", "open", r"\d+ [A-Z][a-z]+ \d{4}"),
]
UNREAL = r"one day|not yet|target|forecast|next "


@dataclass
class Found:
    """`claims` are (value, page) for every page that states one, the newest first."""

    label: str
    subject: str
    claims: list

    @property
    def value(self):
        return self.claims[0][0] if self.claims else "not found"

    @property
    def bullet(self):
        return f"{self.value} [{self.claims[0][1]['id']}]" if self.claims else self.value


def notes_of(bullets, pages):
    findings = "\n".join(f"- {label}: {text}" for label, text in bullets.items())
    cited = [page for page in pages if re.search(rf"\b{page['id']}\b", findings)]
    sources = "\n".join(f"- [{page['id']}] {page['url']}" for page in cited)
    return f"## Findings\n{findings}\n\n## Sources\n{sources}\n"


def files_of(found, pages):
    rows = "".join(f"<li>{one.label}: {one.value}</li>" for one in found)
    return {
        "research.md": notes_of({one.label: one.bullet for one in found}, pages),
        "page.html": f"{HEAD}<ul>{rows}</ul>",
    }


def researcher(write=files_of):
    """A scripted model that makes one call a turn. It keeps no state, so it can be shared."""

    def reply(messages, tools=()):
        prompt = next(message.content for message in messages if message.role == "user")
        steps = _work(prompt, write)
        step = next(steps)
        for message in messages:
            if message.role == "tool":
                step = steps.send(message.content)
        return step

    return reply


def _work(prompt, write):
    found, read = [], []
    for label, question in re.findall(r"^(Q\d+): (.*)$", prompt, re.MULTILINE):
        subject = re.search(rf"the ({NAME})", question)[1]
        for role in reversed(re.findall(ROLE, question)):
            claims = yield from _claims(subject, role, NAME, read)
            subject = claims[0][0]
        words, shape = next(topic[1:] for topic in TOPICS if topic[0] in question)
        found.append(Found(label, subject, (yield from _claims(subject, words, shape, read))))
    for path, content in write(found, read).items():
        yield call("write_file", path=path, content=content)
    yield "Done."


def _claims(subject, words, shape, read):
    claims = []
    for result in json.loads((yield call("web_search", query=subject))):
        if subject.split()[0] in result["title"]:
            page = json.loads((yield call("fetch_content", url=result["url"])))
            read += [page] * (page not in read)
            for sentence in page["text"].split(". "):
                if subject in sentence and re.search(words, sentence):
                    rest = re.sub(f"[Tt]he {subject}", "it", sentence)
                    if (value := re.search(shape, rest)) and not re.search(UNREAL, rest):
                        claims.append((value[0], page))
    claims.sort(key=lambda claim: datetime.strptime(claim[1]["published"], "%d %B %Y"))
    assert len({page["published"] for _, page in claims}) == len(claims), "two answers of one day"
    return claims[::-1]
