"""Predicts the number that a short Python program prints."""

from simplebench.kinds.family import Draw, Family
from simplebench.records.items import AnswerItem

BLOCKS = (2, 3, 3, 4, 5, 7, 9, 12, 16, 22)
VARIABLES = (("a", "b", "c"), ("x", "y", "z"), ("left", "right", "total"), ("p", "q", "r"))
QUESTIONS = (
    "What does this Python program print?",
    "What number does this Python 3 code print?",
    "Work out the output of this Python program.",
)
# Each sets {new} from {old}, which the block before it set. They come with the level at which
# they first appear. {m} keeps the values small.
TEMPLATES = (
    (1, "{new} = {old} + {n}"),
    (1, "{new} = {old} * {k}"),
    (1, "{new} = {old} + {new} - {k}"),
    (2, "if {old} > {n}:\n    {new} = {old} - {k}\nelse:\n    {new} = {old} + {n}"),
    (2, "{new}, {old} = {old} + {k}, {new}"),
    (3, "for i in range({loops}):\n    {new} += {old} + i"),
    (3, "{new} += {old} // {k} + {old} % {k}"),
    (4, "items = [{numbers}]\n{new} = {old} + sum(items[{old} % 3:])"),
    (4, "{new} += {old}\nwhile {new} > {n}:\n    {new} = {new} // {k}\n"
        "    {old} += 1\n{new} += {old}"),
    (5, "for i in range(1, {loops}):\n    if ({old} + i) % 3 == 0:\n        continue\n"
        "    {new} = ({new} * {k} + {old} + i) % {m}"),
    (5, "{new} = ({new} + int(str(abs({old}))[::-1])) % {m}"),
    (6, "items = [{numbers}]\nother = {alias}\nother[{old} % 5] += {old}\n"
        "{new} = (sum(items) + max(other) + {new}) % {m}"),
    (6, "{new} = sum(v * {old} % {n} for v in [{numbers}] if v % {k} != 1) + {old}"),
    (7, "def step(n, v):\n    if n == 0:\n        return v\n"
        "    return (step(n - 1, v + n) * {k} + n) % {m}\n{new} = step({loops}, {old})"),
    (7, "counts = {{}}\nfor v in [{numbers}]:\n    key = (v + {old}) % 3\n"
        "    counts[key] = counts.get(key, {old}) + v\n{new} += max(counts.values())"),
    (8, "for i in range({loops}):\n    for j in range(i % 3 + 1):\n"
        "        {new} = ({new} * {k} + {old} * j + i) % {m}\n{new} += {old}"),
    (9, "stack = [{old}, {new}]\nfor v in [{numbers}]:\n    if (stack[-1] + v) % 2:\n"
        "        stack.append((stack[-1] * v + stack[-2]) % {m})\n    else:\n"
        "        stack[-1] += v\n{new} = sum(stack) % {m}"),
)  # fmt: skip


def generate(draw: Draw) -> AnswerItem:
    rng, level = draw.rng, draw.level
    names = rng.choice(VARIABLES)[: 2 if level <= 2 else 3]
    lines = ["\n".join(f"{name} = {rng.between(5, 20 * level)}" for name in names)]
    templates = [template for first, template in TEMPLATES if level - 4 <= first <= level]
    new, template = names[0], ""
    for _ in range(BLOCKS[level - 1]):
        old, new = new, rng.choice([name for name in names if name != new])
        template = rng.choice([other for other in templates if other != template])
        block = template.format(
            old=old,
            new=new,
            k=rng.between(2, max(5, level)),
            n=rng.between(7, 20 * level),
            m=rng.between(20 * level, 100 * level) | 1,
            loops=rng.between(3, level + 2),
            numbers=", ".join(str(rng.between(2, 10 * level)) for _ in range(max(5, level))),
            alias=rng.choice(("items", "items[:]", "list(items)")),
        )
        lines.append(block)
    lines.append(f"print({new if level == 1 else ' + '.join(names)})")
    program = ("\n" if level <= 2 else "\n\n").join(lines)
    printed: list[int] = []
    # The program is made of the templates above and numbers; no outside text reaches it.
    exec(program, {"print": printed.append})
    prompt = f"{rng.choice(QUESTIONS)}\n\n```python\n{program}\n```"
    return AnswerItem(prompt=prompt, expected=str(printed[0]), match="number")


FAMILY = Family("program-output", "answer", "Predicting a program's output", generate)
