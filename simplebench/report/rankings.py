"""The tables of a ranking, as text that every format shares."""

from collections.abc import Sequence

from simplebench.analysis.compare.choices import Alternative, Choice
from simplebench.analysis.compare.ranking import Ranking, Standing
from simplebench.records.picks import Candidate
from simplebench.records.summary import AnswerCost
from simplebench.records.variants import setting_name
from simplebench.report import formats
from simplebench.report.formats import Grid

CHOICES_METHOD = (
    "Each value is averaged over the other choices, and compared with the best on the same items."
)


def ranking_grid(ranking: Ranking) -> Grid:
    costs = cost_columns([standing.per_answer for standing in ranking.standings])
    costs |= memory_column(ranking.standings)
    if all(standing.score is None for standing in ranking.standings):
        names = [standing.run.name for standing in ranking.standings]
        without_scores = list(zip(names, *costs.values(), strict=True))
        return Grid(("Run", *costs), "<" + ">" * len(costs), without_scores)
    rows = [
        (
            formats.count(standing.rank),
            standing.run.name,
            formats.percent(standing.score),
            formats.interval(standing.interval),
            formats.count(standing.items),
            *(cells[position] for cells in costs.values()),
        )
        for position, standing in enumerate(ranking.standings)
    ]
    header = ("Rank", "Run", "Score", "95% interval", "Items", *costs)
    return Grid(header, "><".ljust(len(header), ">"), rows)


def choices_grid(ranking: Ranking) -> Grid:
    entries = [(choice, one) for choice in ranking.choices for one in choice.alternatives]
    costs = cost_columns([one.per_answer for _, one in entries])
    rows = [
        (
            setting_name(choice.name) if one is choice.alternatives[0] else "",
            one.value,
            formats.percent(one.score),
            _against_best(choice, one),
            *(cells[position] for cells in costs.values()),
        )
        for position, (choice, one) in enumerate(entries)
    ]
    header = ("Choice", "Value", "Score", "Points against best", *costs)
    return Grid(header, "<<".ljust(len(header), ">"), rows)


def _against_best(choice: Choice, one: Alternative) -> str:
    is_tied = len(choice.leaders) > 1 and one in choice.leaders
    if one.interval is None:
        return "tied" if is_tied else "best"
    return "tied, " * is_tied + formats.points_interval(one.interval)


def cost_columns(costs: Sequence[AnswerCost]) -> dict[str, list[str]]:
    """Return the cells for what one answer takes, by heading. Money shows only where known."""
    columns = {
        "Time/answer": [formats.duration(one.seconds and one.seconds * 1000) for one in costs],
        "Tokens/answer": [formats.count(one.output_tokens) for one in costs],
    }
    if any(one.usd for one in costs):
        columns["Cost/answer"] = [formats.money(one.usd) for one in costs]
    return columns


def memory_column(models: Sequence[Standing] | Sequence[Candidate]) -> dict[str, list[str]]:
    cells = list(map(memory, models))
    return {"Memory": cells} if set(cells) - {formats.UNKNOWN} else {}


def memory(model: Standing | Candidate) -> str:
    """Mark a model that does not fit in the GPU."""
    size = formats.gigabytes(model.memory_bytes)
    spills = model.gpu_fraction and model.gpu_fraction < 1
    return f"{size}, spills" if spills else size
