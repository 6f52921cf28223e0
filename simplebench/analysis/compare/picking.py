"""Says in a sentence or two which candidate to use for a job, and why."""

from collections.abc import Sequence

from simplebench.records.picks import Candidate, Pick
from simplebench.wording import gigabytes, listed

_NAMES_SHOWN = 3
_NOTABLE_RATIO = 1.15


def pick_sentence(pick: Pick, candidates: Sequence[Candidate]) -> str:
    by_label = {candidate.label: candidate for candidate in candidates}
    winner = by_label[pick.label or ""]
    sentence = f"For {pick.job}, use {winner.label}."
    if dropped_out := [one for one in pick.not_settled_with if by_label[one].jobs[pick.job].left]:
        sentence = f"For {pick.job}, {winner.label} leads those that are left, but that is not "
        sentence += f"settled. A fault stopped {_names(dropped_out)}, which may be better."
    elif even := even_with(pick, candidates):
        names = _names([winner.label, *even])
        sentence = f"For {pick.job}, {names} are even so far, so nothing is settled."
    elif pick.status == "leading":
        sentence = f"For {pick.job}, {winner.label} leads, but that is not settled."
        sentence += f" Its closest rival is {pick.closest_rival}."
    elif pick.status == "tied":
        rivals = [by_label[label] for label in pick.tied_with]
        facts = [f"is as good as {_names(pick.tied_with)}"]
        facts += _advantages(pick.job, winner, rivals)
        sentence += f" It {listed(facts)}."
    elif pick.closest_rival is None:
        sentence += " It is the only candidate that can take part."
    else:
        all_took_part = all(one.jobs[pick.job].items for one in candidates)
        sentence += f" It is clearly ahead of the rest{'' if all_took_part else ' that took part'}."
    reached = winner.jobs[pick.job].level_reached
    if not winner.jobs[pick.job].passed:
        sentence += " No item was passed, so none of these may be good enough."
    elif reached and reached.interval[1] < 1:
        sentence += " Most of the easiest items failed, so none of these may be good enough."
    if winner.gpu_fraction and winner.gpu_fraction < 1:
        sentence += f" {winner.label} does not fit in the GPU, which slows it down."
    return sentence


def even_with(pick: Pick, candidates: Sequence[Candidate]) -> list[str]:
    """Return the rivals of a `leading` candidate that have done exactly as well as it has."""
    figures = {candidate.label: candidate.jobs[pick.job] for candidate in candidates}

    def is_even(label: str) -> bool:
        own, other = figures[pick.label or ""], figures[label]
        if other.left or other.items != own.items:
            return False
        if own.score is not None:
            return own.score == other.score
        # Generated items give no score, so ask whether any item set the two apart.
        alike = own.level_reached == other.level_reached and not pick.deciding_items
        return alike and label == pick.closest_rival

    return list(filter(is_even, pick.not_settled_with))


def _advantages(job: str, winner: Candidate, rivals: Sequence[Candidate]) -> list[str]:
    """Each ratio is against the rival that comes closest, so it holds for them all."""

    def ratio(figure: str) -> float:
        own, *others = (getattr(one.jobs[job].per_answer, figure) for one in (winner, *rivals))
        return float(min(others) / own) if own and None not in others else 0

    facts = []
    if (speed := ratio("seconds")) >= _NOTABLE_RATIO:
        facts.append(f"answers {'twice' if round(speed, 1) == 2 else f'{speed:.1f} times'} as fast")
    if (price := ratio("usd")) >= _NOTABLE_RATIO:
        facts.append(f"costs {1 - 1 / price:.0%} less")
    if winner.memory_bytes:
        facts.append(f"takes {gigabytes(winner.memory_bytes)}")
    return facts


def _names(names: Sequence[str]) -> str:
    shown = list(names)
    if len(shown) > _NAMES_SHOWN + 1:
        shown[_NAMES_SHOWN:] = [f"{len(shown) - _NAMES_SHOWN} others"]
    return listed(shown)
