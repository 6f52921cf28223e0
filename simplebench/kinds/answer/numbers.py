"""Reads the exact number that an answer states."""

import re
import unicodedata
from fractions import Fraction

# Python refuses to convert much longer runs of digits, because that takes quadratic time.
MAX_LENGTH = 4000
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_PLAIN_SIGNS = str.maketrans("−–‐‑﹣－⁄＝\u00a0\u2009\u202f~", "------/=    ")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_REWRITES: list[tuple[re.Pattern[str], str]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\{,\}|,\\!", ","),
        (r"\\[,;: ]", " "),
        (r"\\\$", "$"),
        (r"\\(?:times|cdot)", "×"),
        (r"\\[dt]?frac ?(\d)(\d)", r" \1/\2"),
        (r"\\[dt]?frac ?\{ ?(-?[\d.,]+) ?\} ?\{ ?(-?[\d.,]+) ?\}", r" \1/\2"),
        (r"\^\{ ?([-+]?\d+) ?\}", r"^\1"),
        # The exponent of a unit is no number of its own.
        (r"(?<=[^\W\d_])\^-?\d|(?:(?<=\b[mck]m)|(?<=\bft)|(?<=\bm))[23]\b", ""),
        (r"[*_`]{2,}", ""),
    )
]
_SUPERSCRIPT_RUN = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_FRACTION_SIGN = re.compile("[¼-¾⅐-⅞]")
_DECIMAL = r"""(?:
    (?: [1-9]\d{0,2} (?: (?:,\d{3})+ | (?:,\d\d){1,8},\d{3} | (?:\ \d{3})+(?!/) ) (?!\d) | \d+ )
    (?:\.\d+)?
    | (?<![\w.])\.\d+
)"""
_NUMBER = re.compile(
    rf"""
    (?P<minus> (?: (?:^|(?<=[$(\[]))\ *-\ * | (?<![\w)])- | \b(?:negative|minus)\ ) [$€£¥₹]? )?
    (?: (?P<whole>\d+)\ +(?=\d+/\d) )?
    (?P<top>{_DECIMAL})
    (?: \ ?/\ ?(?P<bottom>-?{_DECIMAL}) )?
    (?: (?:e|\ ?[x×*·]\ ?10\^) (?P<exponent>[-+]?\d{{1,3}})(?!\d) )?
    (?: \ (?P<scale>(?a:{"|".join(SCALES)}))\b )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NOT_WORKED_OUT = re.compile(r"\\(?:sqrt|pi|[dt]?frac|overline)|[√π]|\d ?[-+*×x^÷] ?\d")
_EQUALS = re.compile(r"(?<![<>!])=")
_SEVERAL_CLAIMS = re.compile(r"\bor\b|=[^=]*(?:, |;|\band\b)", re.IGNORECASE)


def read_number(text: str) -> tuple[Fraction, ...]:
    """The number's readings: one, or two for "5 million", where the word may be the unit.

    Raises ValueError with the rest of a sentence about the text.
    """
    if len(text) > MAX_LENGTH:
        raise ValueError(f"is over {MAX_LENGTH:,} characters long")
    if text.isdecimal():
        return (Fraction(int(text)),)
    text = _stated_part(_plain(text))
    numbers = {readings[0]: readings for readings in map(_readings, _NUMBER.finditer(text))}
    if not numbers:
        raise ValueError("holds no number in digits")
    if len(numbers) > 1:
        raise ValueError("holds more than one number")
    if _NOT_WORKED_OUT.search(_NUMBER.sub(lambda number: "-0" if number["minus"] else "0", text)):
        raise ValueError("is an expression, not a number")
    return next(iter(numbers.values()))


def _plain(text: str) -> str:
    text = _FRACTION_SIGN.sub(lambda sign: " " + unicodedata.normalize("NFKC", sign[0]), text)
    text = _SUPERSCRIPT_RUN.sub(lambda run: "^" + run[0].translate(_SUPERSCRIPTS), text)
    text = text.translate(_PLAIN_SIGNS)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    # "-\frac{1}{2}" and "-½" have gained a space after their sign.
    return re.sub(r"- (?=\d+/\d)", "-", " ".join(text.split()))


def _stated_part(text: str) -> str:
    """Of an equation its right side; of anything else, "x = 1 or x = 2" included, the whole."""
    *sides, right = _EQUALS.split(text)
    left = "=".join(sides)
    if not sides or not _NUMBER.search(right) or _SEVERAL_CLAIMS.search(left):
        return text
    if left.count("(") > left.count(")"):
        # In "42 (6 × 7 = 42)" the equation is an aside, which must agree with what precedes it.
        return f"{left.partition('(')[0]}({right}"
    return right.strip()


def _readings(number: re.Match[str]) -> tuple[Fraction, ...]:
    value = _decimal(number["top"])
    if number["bottom"]:
        if not (bottom := _decimal(number["bottom"])):
            raise ValueError("divides by zero")
        value /= bottom
    if number["whole"]:
        value += int(number["whole"])
    if number["exponent"]:
        value *= Fraction(10) ** int(number["exponent"])
    if number["minus"]:
        value = -value
    return (value * SCALES[number["scale"].casefold()], value) if number["scale"] else (value,)


def _decimal(digits: str) -> Fraction:
    return Fraction(digits.replace(",", "").replace(" ", ""))
