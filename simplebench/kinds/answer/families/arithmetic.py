"""Multi-step arithmetic on whole numbers, as one expression or as steps in words."""

from simplebench.kinds.family import Draw, Family
from simplebench.kinds.rng import Rng
from simplebench.kinds.words import NAMES, numbered
from simplebench.records.items import AnswerItem

OPERATIONS = (2, 3, 4, 6, 8, 11, 15, 20, 28, 40)
LARGEST_TERM = (60, 99, 200, 999, 999, 9_999, 9_999, 99_999, 999_999, 9_999_999)
LARGEST_FACTOR = (5, 9, 12, 19, 49, 99, 99, 499, 999, 9_999)
QUESTIONS = ("What is {}?", "Calculate {}.", "Work out the value of {}.", "Evaluate {}.")
OPENINGS = (
    "Start with {number}, then follow these steps in order.",
    "{name} writes down the number {number}, then follows these steps in order.",
    "A calculator shows {number}. {name} carries out these steps in order.",
)


def generate(draw: Draw) -> AnswerItem:
    rng, level = draw.rng, draw.level
    if rng.chance(0.5):
        prompt, value = _steps(rng, level)
    else:
        expression, value = _expression(rng, level, OPERATIONS[level - 1])
        prompt = rng.choice(QUESTIONS).format(expression)
    return AnswerItem(prompt=prompt, expected=str(value), match="number")


def _steps(rng: Rng, level: int) -> tuple[str, int]:
    largest = LARGEST_TERM[level - 1]
    value = rng.between(largest // 4, largest)
    opening = rng.choice(OPENINGS).format(number=value, name=rng.choice(NAMES))
    steps, operator = [], ""
    for _ in range(OPERATIONS[level - 1]):
        term, factor = rng.between(2, largest), rng.between(2, LARGEST_FACTOR[level - 1])
        allowed = "+" + "-" * (term < value) + "**" * (value <= largest * 10)
        allowed += "//" * (level >= 3 and value > factor * 10)
        operator = rng.choice(allowed.replace(operator, "") or "+")
        step, value = {
            "+": (f"Add {term}.", value + term),
            "-": (f"Subtract {term}.", value - term),
            "*": (f"Multiply by {factor}.", value * factor),
            "/": (f"Divide by {factor} and round down to a whole number.", value // factor),
        }[operator]
        steps.append(step)
    return f"{opening}\n{numbered(steps)}\nWhat is the result?", value


def _expression(rng: Rng, level: int, operations: int) -> tuple[str, int]:
    if operations == 0:
        term = rng.between(2, LARGEST_TERM[level - 1])
        return str(term), term
    # Only small parts are multiplied, so that the work grows in steps more than in digits.
    if operations <= 4 and rng.chance(0.45):
        text, value = _operand(rng, level, operations - 1)
        factor = rng.between(2, LARGEST_FACTOR[level - 1])
        divisors = [n for n in range(2, 20) if value % n == 0 and n < abs(value)]
        if level >= 3 and divisors and rng.chance(0.4):
            divisor = rng.choice(divisors)
            return f"{text} / {divisor}", value // divisor
        return f"{text} * {factor}", value * factor
    on_left = rng.between(0, operations - 1)
    left, a = _expression(rng, level, on_left)
    right, b = _operand(rng, level, operations - 1 - on_left)
    if (a > b or level >= 4) and rng.chance(0.5):
        return f"{left} - {right}", a - b
    return f"{left} + {right}", a + b


def _operand(rng: Rng, level: int, operations: int) -> tuple[str, int]:
    text, value = _expression(rng, level, operations)
    return (f"({text})" if operations else text), value


FAMILY = Family("arithmetic", "answer", "Multi-step arithmetic on whole numbers", generate)
