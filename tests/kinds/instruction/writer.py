"""Writes a reply that keeps writing rules, knowing only their English wording."""

import itertools
import re

MARKS = {"comma": ",", "exclamation mark": "!", "question mark": "?"}
NTH = r"(\d+)(?:st|nd|rd|th)"


def uses(amount):
    return {"once": 1, "twice": 2}.get(amount) or int(amount.split()[0])


# Each wording gives (the aspect that it is about, what it asks for).
WORDINGS = {
    r"(?:Write only in|Use) (lowercase|capital) letters(?: only)?\.": lambda c: ("case", c),
    r'Begin with the sentence "(.+)"': lambda phrase: ("opening", phrase),
    r'End with the sentence "(.+)"': lambda phrase: ("closing", phrase),
    r"Write exactly (\d+) sentences? in all\.": lambda n: ("sentences", int(n)),
    r"Write exactly (\d+) paragraphs?(?:, with a blank .*)?\.": lambda n: ("paragraphs", int(n)),
    r"Write exactly (\d+) words in all\.": lambda n: ("words", (int(n), int(n))),
    r"Write from (\d+) to (\d+) words in all\.": lambda a, b: ("words", (int(a), int(b))),
    r"Write at least (\d+) words\.": lambda n: ("fewest", int(n)),
    r"Do not use any (.+)s\.": lambda name: (MARKS[name], 0),
    r"Use exactly (\d+) (.+?)s?\.": lambda n, name: (MARKS[name], int(n)),
    r'Do not use the word "(\w+)"\.': lambda word: (("word", word), 0),
    r'Use the word "(\w+)" exactly (.+)\.': lambda word, n: (("word", word), uses(n)),
    r'(?:Use|Include) the exact word "(\w+)"\.': lambda word: (("word", word), 1),
    rf'The {NTH} word of the {NTH} sentence must be "(\w+)"\.': lambda position, sentence, word: (
        ("at", int(sentence) - 1, int(position) - 1),
        word,
    ),
    r"In order, the sentences must begin with (.+) \(.*": lambda letters: (
        "initials",
        re.findall("[A-Z]", letters),
    ),
    r"In order, the sentences must have exactly (.+) words\.": lambda numbers: (
        "lengths",
        [int(n) for n in re.findall(r"\d+", numbers)],
    ),
    r'Never use the letter "(\w)"\.': lambda letter: ("lacking", letter),
    r"No word may have more than (\d+) letters\.": lambda n: ("longest", int(n)),
    r"No word may appear more than (\d+) times\.": lambda n: ("repeats", int(n)),
}


def understand(rule):
    [meaning] = [
        read(*found.groups())
        for wording, read in WORDINGS.items()
        if (found := re.fullmatch(wording, rule))
    ]
    return meaning


def write(wants):
    """`wants` maps aspects to what is asked. The filler is made-up words that break no rule."""
    opening, closing = ([wants[end]] if end in wants else [] for end in ("opening", "closing"))
    compound = [(*key, value) for key, value in wants.items() if isinstance(key, tuple)]
    placed = [entry[1:] for entry in compound if entry[0] == "at"]
    needed = [entry[1] for entry in compound if entry[0] == "word" for _ in range(entry[2])]
    lengths = wants.get("lengths") or plan_lengths(wants, opening + closing, placed, len(needed))
    letters = [letter for letter in "bfghklnrsvz" if letter != wants.get("lacking")]
    filler = map("".join, itertools.product(letters, "iy", letters))
    body = [[None] * length for length in lengths]
    for sentence, position, word in placed:
        body[sentence][position] = word
    for sentence, initial in zip(body, wants.get("initials", ()), strict=False):
        sentence[0] = initial.lower() + next(filler)
    body = [[word or (needed.pop() if needed else next(filler)) for word in s] for s in body]
    assert not needed
    inner = [(s, position) for s in body for position in range(len(s) - 1)]
    for sentence, position in inner[: wants.get(",", 0)]:
        sentence[position] += ","
    stops = "!" * wants.get("!", 0) + "?" * wants.get("?", 0) + "." * len(body)
    own = [" ".join(sentence) + stop for sentence, stop in zip(body, stops, strict=False)]
    sentences, breaks = opening + own + closing, wants.get("paragraphs", 1) - 1
    text = "\n\n".join([*sentences[:breaks], " ".join(sentences[breaks:])])
    return {"lowercase": text.lower(), "capital": text.upper()}.get(wants.get("case"), text)


def plan_lengths(wants, phrases, placed, needed):
    count = wants.get("sentences", len(phrases) + 3) - len(phrases)
    lengths = [2] * count
    for sentence, position, _ in placed:
        lengths[sentence] = max(lengths[sentence], position + 1)
    fewest = max(wants.get("fewest", 0), wants.get("words", (0, 0))[0])
    fewest -= sum(len(phrase.split()) for phrase in phrases)
    for turn in range(max(fewest, needed + count + len(placed), 6) - sum(lengths)):
        lengths[turn % count] += 1
    return lengths
