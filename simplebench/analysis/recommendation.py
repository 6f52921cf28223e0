"""One word for a run, from how many kinds of task the model passed."""

from simplebench.records.base import Kind
from simplebench.records.summary import CodingSummary, Recommendation, Score

PASS_MARK = 0.5
STRONG_MARK = 0.8


def recommend(
    kinds: dict[Kind, Score], coding: CodingSummary | None
) -> tuple[Recommendation | None, str]:
    """The recommendation and its reason."""
    if all(score.score is None for score in kinds.values()):
        return None, "Nothing could be scored."
    lost = [kind for kind, score in kinds.items() if score.score is None and score.counts["error"]]
    if lost:
        return None, f"Errors left nothing to score for {', '.join(lost)}."

    # Rounded, so that a mean that is exactly at a mark does not miss it by a last digit.
    marks = {kind: round(score.score or 0, 9) for kind, score in kinds.items()}
    if coding:
        marks["coding"] = round(coding.efficiency, 9)
    failed = [kind for kind, mark in marks.items() if mark < PASS_MARK]
    moderate = [kind for kind, mark in marks.items() if PASS_MARK <= mark < STRONG_MARK]
    passed = len(marks) - len(failed)

    notes = {
        f"under {PASS_MARK:.0%}": [kind for kind in failed if kinds[kind].score is not None],
        "unsupported": [kind for kind in failed if kinds[kind].score is None],
        f"under {STRONG_MARK:.0%}": [] if failed else moderate,
    }
    parts = [
        f"Passed {passed} of {len(marks)} kinds"
        if len(marks) > 1
        else f"Judged on {next(iter(marks))} items alone"
    ]
    for note, named in notes.items():
        names = ["coding efficiency" if coding and kind == "coding" else kind for kind in named]
        if names:
            parts.append(f"{note}: {', '.join(names)}")
    return _word(passed, len(failed), bool(moderate)), "; ".join(parts) + "."


def _word(passed: int, failed: int, some_moderate: bool) -> Recommendation:
    if not passed:
        return "WEAK"
    if not failed:
        return "GOOD" if some_moderate else "STRONG"
    if passed == 1:
        return "LIMITED"
    return "GOOD" if failed == 1 else "USABLE"
