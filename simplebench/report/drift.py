"""The wording and tables of drift, which every format shares."""

from simplebench.analysis.compare.drift import Drift
from simplebench.analysis.compare.tokens import TokenDrift
from simplebench.report import formats
from simplebench.report.formats import Grid
from simplebench.stats.intervals import Interval

KL_METHOD = (
    "KL is an estimate from the top tokens, in nats a token, over the start that both replies "
    "share. It tends to be below the true figure. Intervals treat each item as one draw."
)


def nats(kl: float | None) -> str:
    if kl is None:
        return formats.UNKNOWN
    return "<0.00001" if 0 < kl < 1e-5 else f"{float(f'{kl:.2g}'):.6f}".rstrip("0").rstrip(".")


def nats_interval(pair: Interval | None) -> str:
    return "-".join(map(nats, pair)) if pair else formats.UNKNOWN


def drift_grid(drift: Drift, interval_title: str) -> Grid:
    """Return the table of drift. It is empty if it would only repeat the sentence."""
    rows = []
    if drift.changed:
        rows += [
            ("Identical", f"{drift.identical:,} of {drift.pairs:,}"),
            ("Answer or calls changed", f"{drift.answers_changed:,} of {drift.pairs:,}"),
        ]
    if drift.changed and drift.noise is not None:
        rows += [
            ("Changed, over all trials", formats.percent(drift.changed)),
            ("The base run's own noise", formats.percent(drift.noise)),
            ("Changed beyond that noise", formats.percent(drift.beyond_noise)),
        ]
    if drift.kl is None:
        return Grid(("Replies", "Value"), "<>", rows)
    agreement = formats.percent(drift.top_token_agreement)
    tokens = [
        ("Top-token agreement", agreement, formats.interval(drift.top_token_agreement_interval)),
        ("KL divergence (estimate)", nats(drift.kl), nats_interval(drift.kl_interval)),
    ]
    return Grid(("Replies", "Value", interval_title), "<>>", [*((*r, "") for r in rows), *tokens])


def drift_notes(drift: Drift) -> list[str]:
    lines = []
    if drift.caveat:
        lines.append(drift.caveat)
    elif drift.changed and drift.noise is None:
        lines.append(
            "Some servers vary even at temperature 0. To measure that noise, give the base run "
            "--trials 2, or run it again and pass that to `simplebench compare --rerun`."
        )
    if (shared := drift.median_shared_characters) is not None:
        lines.append(
            f"Changed replies typically start with the same {formats.counted(shared, 'character')}."
        )
    if drift.kl is not None:
        lines.append(f"{KL_METHOD} {token_sample(drift)}")
    if drift.tokenizers_differ:
        lines.append("The models split text into different tokens, so top tokens are not compared.")
    return lines


def token_sample(drift: TokenDrift) -> str:
    tokens, items = (
        formats.counted(drift.tokens, "token"),
        formats.counted(drift.token_pairs, "item"),
    )
    return f"The figures rest on {tokens} from {items}."


def parting_grid(drift: Drift, limit: int, width: int) -> Grid:
    rows = [
        (
            formats.one_line(f"{change.suite}/{change.id}", 60),
            "answer" if change.answer_changed else "text",
            *(excerpt(text, width) for text in (change.base, change.new)),
        )
        for change in drift.changed_replies[:limit]
    ]
    return Grid(("Item", "Changed", "Base, where they differ", "New"), "<<<<", rows)


def excerpt(text: str, width: int) -> str:
    """Put the text on one line, so that a change of line breaks still shows."""
    return formats.one_line(text.replace("\n", "\\n"), width) or "(no text)"
