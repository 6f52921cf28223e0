"""Draw the records of the untidy API: things that must leave one place for others."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import permutations

from simplebench.kinds.rng import Rng
from simplebench.kinds.words import NAMES, TOWNS


@dataclass(frozen=True)
class Domain:
    thing: str
    place: str
    unit: str
    # One of these is 1,000 of `unit`.
    large_unit: str
    event: str
    # This is the automatic job whose locks may be released.
    job: str
    # A place limits these as well as size, at the top levels.
    other_loads: tuple[str, str]


DOMAINS = (
    Domain("volume", "server", "GB", "TB", "is being switched off", "backup-job",
           ("iops", "connections")),
    Domain("pallet", "warehouse", "kg", "t", "has a leaking roof", "stocktake-job",
           ("cartons", "insured_euros")),
    Domain("charger", "substation", "W", "kW", "is due for repair", "metering-job",
           ("leakage_microamps", "telemetry_bps")),
    Domain("shipment", "truck", "kg", "t", "has broken down", "routing-job",
           ("litres", "insured_euros")),
    Domain("stream", "relay", "kbps", "Mbps", "is being retired", "monitor-job",
           ("viewers", "buffer_mb")),
    Domain("batch", "cellar", "L", "kL", "is closing for cleaning", "sampling-job",
           ("cooling_watts", "insured_euros")),
)  # fmt: skip
# For each level: the things that can be moved, the places that take them, the loads that a place
# limits, and the most room that it has to spare. From level 8 that room lets only a few packings
# fit, and yet keeps a place's limits from being the exact sums of what it takes.
SHAPES = (
    (4, 1, 1, 0), (3, 1, 1, 0), (4, 1, 1, 0), (5, 1, 1, 0), (5, 2, 1, 120),
    (7, 2, 1, 25), (8, 3, 1, 15), (13, 3, 2, 20), (19, 4, 2, 15), (26, 4, 3, 30),
)  # fmt: skip
CAPACITY_LEVEL = 5
DEALS = 20
# The first level at which a move can meet each fault. An "ignored" move answers 200 and does
# nothing, and a "lost reply" answers 504 although the move was made.
TEMPORARY_FAULTS = {"503": 3, "504": 5, "lost reply": 5, "ignored": 6}
PERMANENT_FAULTS = {"403": 1, "500": 3, "ignored": 6}


@dataclass
class Place:
    id: str
    name: str
    limits: tuple[int, ...] = ()


@dataclass
class Thing:
    id: str
    place: str
    # The size comes first.
    loads: tuple[int, ...]
    revision: int
    uses_large_unit: bool
    locked_by: str | None = None
    # Each try at a move takes the first of the temporary faults that are left.
    temporary_faults: tuple[str, ...] = ()
    permanent_fault: str | None = None


def total_loads(things: Iterable[Thing]) -> tuple[int, ...]:
    return tuple(map(sum, zip(*(thing.loads for thing in things), strict=True)))


def look_alike_ids(rng: Rng, prefix: str, length: int, count: int) -> list[str]:
    """Return ids that all have the same digits, in different orders."""
    orders = permutations(rng.sample("123456789", length))
    return [f"{prefix.upper()}-{''.join(order)}" for order in rng.sample(orders, count)]


class Inventory:
    def __init__(self, rng: Rng, level: int) -> None:
        self.rng, self.level = rng, level
        self.domain = rng.choice(DOMAINS)
        movable_count, target_count, self._load_count, spare = SHAPES[level - 1]
        self.other_loads = self.domain.other_loads[: self._load_count - 1]
        self._ids = look_alike_ids(rng, self.domain.thing[0], 5, 40)
        self.things: dict[str, Thing] = {}
        self._draw_places(target_count)
        self.movable = [self._add(self.source) for _ in range(movable_count)]
        self.stuck: list[Thing] = []
        self.outdated: list[Thing] = []
        if level == 1:
            self.stuck = [thing for thing in self.movable if rng.chance(0.5)]
            self.movable = [thing for thing in self.movable if thing not in self.stuck]
            for thing in self.stuck:
                thing.permanent_fault = "403"
            return
        # Dealing the things out first guarantees that they all fit.
        for target, share in zip(self.targets, self._deal(), strict=True):
            residents = [self._add(target) for _ in range(1 + (level >= CAPACITY_LEVEL))]
            target.limits = tuple(
                load + (rng.between(0, spare) if self.other_loads else spare)
                for load in total_loads([*residents, *share])
            )
        for decoy in self.decoys:
            decoy.limits = tuple(load + rng.between(500, 3000) for load in self._add(decoy).loads)
        self._add_faults()
        self.source.limits = total_loads([*self.movable, *self.stuck])
        if level >= CAPACITY_LEVEL:
            self._add_outdated_rows()

    def _deal(self) -> list[list[Thing]]:
        """Prefer ordinary shares, because a very light or heavy one shows what belongs in it."""
        count, orders = len(self.targets), [self.movable]
        if self.other_loads:
            orders = [self.rng.shuffled(self.movable) for _ in range(DEALS)]
        deals = [[order[first::count] for first in range(count)] for order in orders]
        return min(deals, key=lambda deal: max(map(self._distance_from_average, deal)))

    def _distance_from_average(self, share: list[Thing]) -> int:
        loads = zip(total_loads(share), total_loads(self.movable), strict=True)
        return sum((part * len(self.movable) - whole * len(share)) ** 2 for part, whole in loads)

    def _draw_loads(self) -> tuple[int, ...]:
        return tuple(self.rng.between(110, 990) for _ in range(self._load_count))

    def _draw_places(self, target_count: int) -> None:
        rng = self.rng
        towns = rng.sample(TOWNS, 1 + target_count)
        names = [f"{town} {rng.between(1, 9)}" for town in towns]
        names += [name + rng.choice(("0", "1", "b", " annex")) for name in names[:2]]
        ids = look_alike_ids(rng, self.domain.place[:2], 4, len(names))
        places = [Place(*pair) for pair in zip(ids, names, strict=True)]
        self.source, self.targets, self.decoys = places[0], places[1:-2], places[-2:]
        self.places = {place.id: place for place in rng.shuffled(places)}

    def _add(self, place: Place) -> Thing:
        rng = self.rng
        uses_large_unit = self.level >= 7 and rng.chance(0.3)
        loads, revision = self._draw_loads(), rng.between(3, 9)
        thing = Thing(self._ids.pop(), place.id, loads, revision, uses_large_unit)
        self.things[thing.id] = thing
        return thing

    def _add_faults(self) -> None:
        rng, level = self.rng, self.level
        permanent = [fault for fault, first in PERMANENT_FAULTS.items() if first <= level]
        for fault in rng.sample(permanent, 1 + (level >= 6)):
            self.stuck.append(self._add(self.source))
            self.stuck[-1].permanent_fault = fault
        temporary = [fault for fault, first in TEMPORARY_FAULTS.items() if first <= level]
        first, *others = rng.shuffled(self.movable)
        for thing, fault in zip(others, temporary, strict=False):
            thing.temporary_faults = (fault,) * rng.between(1, 2)
        if level >= 4:
            first.locked_by = self.domain.job
            self.stuck.append(self._add(self.source))
            self.stuck[-1].locked_by = f"{rng.choice(NAMES)} {rng.choice(TOWNS)}"

    def _add_outdated_rows(self) -> None:
        rng = self.rng
        for thing in rng.sample(self.things.values(), self.level // 2):
            old = replace(thing, revision=thing.revision - rng.between(1, 2))
            if thing.place != self.source.id:
                old.place = self.source.id
            elif rng.chance(0.5):
                old.place = rng.choice(self.targets).id
            else:
                old.loads = self._draw_loads()
            self.outdated.append(old)
