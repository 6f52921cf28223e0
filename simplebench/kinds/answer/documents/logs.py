"""The wording of a long log of records and of the people who enter them."""

from typing import NamedTuple


class Log(NamedTuple):
    title: str
    record: str
    site: str
    unit: str


LOGS = (
    Log("Expenses log", "claim", "office", "dollars"),
    Log("Sales diary", "order", "branch", "boxes"),
    Log("Maintenance log", "job", "depot", "minutes"),
    Log("Dispatch book", "shipment", "warehouse", "kilos"),
)
EVENTS = {
    "place": ("{a} now works at the {town} {site}.", "{a} was posted to the {town} {site}."),
    "enter": (
        "{a} entered {record} {id} for {n} {unit}.",
        "A new {record}, {id}, came from {a}: {n} {unit}.",
        "{a} put in {record} {id}, which was for {n} {unit}.",
    ),
    "cancel": ("The {record} {id} was cancelled.", "We struck out {record} {id} as a mistake."),
    "correct": (
        "The {record} {id} was corrected to {n} {unit}.",
        "A check showed that {record} {id} should read {n} {unit}.",
    ),
    "swap": ("{a} and {b} swapped workplaces.", "{a} traded workplaces with {b}."),
    "join": (
        "{a} moved to the {site} where {b} works.",
        "{a} transferred to the current {site} of {b}.",
    ),
    "restore": ("The cancelled {record} {id} was reinstated.", "We brought back {record} {id}."),
    "rebook": (
        "The {record} {id} was rebooked to the {site} where {a} works.",
        "From now on {record} {id} counts for the {site} that {a} is at today.",
    ),
}
AUDIT = "An audit at this point found these totals in {unit}: {totals}."
UNPLACED = (
    "The log does not say where these people work: {people}. Each works at {towns} and never "
    "moves. An audit gives the exact totals, counted by the rules above, as if the log ended "
    "there. Only one way to place these people agrees with both audits."
)
NOTES = (
    "{a} asked about a move to the {town} {site}, but stayed put.",
    "{a} and {b} met for lunch.",
    "{a} thought about a {record} for {n} {unit}, but did not enter it.",
    "The heating at the {town} {site} was repaired.",
    "{a} phoned {b} about the holiday rota.",
)
