"""The wording of short work reports, for rewriting."""

from typing import NamedTuple


class Trade(NamedTuple):
    event: str
    thing: str
    # The house style's word for `thing`.
    term: str
    unit: str
    more: str
    less: str
    # In these, `what` reads like "a load of 40 kg".
    actions: tuple[str, ...]


TRADES = (
    Trade("delivery", "load", "shipment", "kg", "heavier", "lighter", (
        "{who} delivered {what} to {town}", "{town} received {what} from {who}",
        "{who} drove to {town} with {what}",
    )),
    Trade("job", "cable", "line", "metres", "longer", "shorter", (
        "{who} laid {what} in {town}", "the crew of {who} installed {what} at {town}",
        "{town} was connected by {who} with {what}",
    )),
    Trade("payment", "grant", "subsidy", "euros", "larger", "smaller", (
        "{who} paid {what} to {town}", "{town} got {what} from {who}",
        "{who} handed over {what} in {town}",
    )),
    Trade("visit", "talk", "lecture", "minutes", "longer", "shorter", (
        "{who} gave {what} in {town}", "{town} heard {what} by {who}",
        "{who} went to {town} to give {what}",
    )),
)  # fmt: skip
CLIENTS = (
    "Acorn", "Anvil", "Apex", "Beacon", "Bolt", "Canopy", "Cobalt", "Comet", "Crest", "Dune",
    "Dynamo", "Echo", "Fable", "Fern", "Flint", "Gable", "Garnet", "Halo", "Heron", "Iris", "Ivory",
    "Jade", "Keel", "Lark", "Lumen", "Marlin", "Mosaic", "Nectar", "Nimbus", "Onyx", "Orbit",
    "Pivot", "Prism", "Quartz", "Raven", "Relay", "Sable", "Summit", "Talon", "Tundra", "Umber",
    "Vertex", "Vista", "Wren", "Yarrow", "Zenith",
)  # fmt: skip
NOTICES = (
    "{name} will bring the {colour} {thing} to {city} on {day}.",
    "On {day}, {name} bought a new {colour} {thing} in {city}.",
    "{name} left the {colour} {thing} at the {city} office on {day}.",
    "The {colour} {thing} for {name} arrives in {city} on {day}.",
)
