"""The table of a race, as text that every format shares."""

from simplebench.analysis.compare.picking import even_with
from simplebench.records.picks import Candidate, JobFigures, Pick, Picks
from simplebench.report import formats
from simplebench.report.formats import Grid, counted
from simplebench.report.rankings import cost_columns, memory_column
from simplebench.stats.levels import describe_level

LEVEL_METHOD = (
    "Level (1 to 10) is the highest at which half of the items are passed, with its 95% interval. "
    "Time, tokens and cost are for one answer."
)
_UNKNOWN_LEVEL = (
    'A level is "unknown" where the answers are too few or too mixed to rule any level out. The '
    "standing does not rest on levels: it compares the candidates item by item."
)
_UNEQUAL_ITEMS = (
    "Some candidates had more items than others, and items differ in difficulty, so their shares "
    "of passes do not compare directly."
)
_NOTABLE_TRUNCATION = 0.2
_WORDS = {"clear": "best", "tied": "use this", "leading": "leads"}


def entrants_of(picks: Picks, pick: Pick) -> list[Candidate]:
    """Return those who answered items of the job: the pick, its rivals, then those who left."""

    def order(candidate: Candidate) -> tuple[bool, bool, int]:
        figures = candidate.jobs[pick.job]
        return candidate.label != pick.label, figures.left is not None, -figures.items

    return sorted((one for one in picks.candidates if one.jobs[pick.job].items), key=order)


def job_grid(picks: Picks, pick: Pick) -> Grid:
    candidates = entrants_of(picks, pick)
    figures = [candidate.jobs[pick.job] for candidate in candidates]
    has_score = any(own.score is not None for own in figures)
    names = [candidate.label for candidate in candidates]
    # A provider that all share only takes room.
    if len(providers := {name.partition("/")[0] for name in names}) == 1 and "/" in names[0]:
        names = [name.removeprefix(f"{min(providers)}/") for name in names]
    costs = cost_columns([own.per_answer for own in figures])
    even = even_with(pick, picks.candidates)
    columns = {
        "Candidate": names,
        "Score" if has_score else "Level": list(map(quality, figures)),
        "Passed": [f"{own.passed:,}/{own.items:,}" for own in figures],
        **{heading.removesuffix("/answer"): cells for heading, cells in costs.items()},
        **memory_column(candidates),
        "Standing": [_standing(pick, one, figures[0].items, even) for one in candidates],
    }
    align = f"<{'>' * (len(columns) - 2)}<"
    return Grid(list(columns), align, list(zip(*columns.values(), strict=True)))


def quality(figures: JobFigures) -> str:
    if figures.score is not None:
        return f"{formats.percent(figures.score)} ({formats.interval(figures.score_interval)})"
    if (reached := figures.level_reached) is None:
        return "unknown"
    level, (low, high) = describe_level(reached.level, reached.tested), reached.interval
    top = f"{high}+" if high == reached.tested[1] else str(high)
    bottom = f"<{low + 1}" if low < reached.tested[0] else str(low)
    return level if low == high else f"{level} ({bottom} to {top})"


def _standing(pick: Pick, candidate: Candidate, leaders_items: int, even: list[str]) -> str:
    if candidate.jobs[pick.job].left:
        return "out"
    if even and candidate.label in (pick.label, *even):
        return "even"
    if candidate.label == pick.label:
        return _WORDS[pick.status or "leading"]
    if candidate.label in pick.tied_with:
        return "tied"
    return "behind" if 2 * candidate.jobs[pick.job].items < leaders_items else "still in"


def job_notes(picks: Picks, pick: Pick) -> list[str]:
    """Say who is out and why, whose replies were often cut short, and how to read the table."""
    notes, candidates = [], entrants_of(picks, pick)
    for one in candidates:
        figures = one.jobs[pick.job]
        if figures.left:
            items = counted(figures.items, "item")
            notes.append(f"{one.label} is out after {items}. {figures.left}")
        if figures.truncated >= _NOTABLE_TRUNCATION * figures.items:
            notes.append(
                f"{one.label} ran out of tokens or looped in {figures.truncated:,} of "
                f"{figures.items:,} replies, which count as wrong. A higher --max-tokens may help."
            )
    unscored = [own for one in candidates if (own := one.jobs[pick.job]).score is None]
    if any(own.level_reached is None for own in unscored):
        notes.append(_UNKNOWN_LEVEL)
    # A score is from a random sample, however long. Chosen items get easier or harder on the way.
    if len({own.items for own in unscored}) > 1:
        notes.append(_UNEQUAL_ITEMS)
    return notes


def set_aside(picks: Picks) -> list[str]:
    """Say why each candidate that answered nothing took no part."""
    return [
        f"{one.label} was set aside. {one.left or 'The race ended before its turn.'}"
        for one in picks.candidates
        if not any(figures.items for figures in one.jobs.values())
    ]


def effort(picks: Picks) -> str:
    costs = [one.cost_usd for one in picks.candidates if one.cost_usd]
    spent = f" and cost {formats.money(sum(costs))}" if costs else ""
    took = f"{counted(picks.requests, 'request')} in {formats.duration(picks.seconds * 1000)}"
    return f"The race made {took}{spent}. {picks.stop_reason or ''}".strip()
