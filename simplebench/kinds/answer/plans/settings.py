"""The places in which scheduling and planning items are set."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workplace:
    opening: str
    # What is worked on, and what one piece of that work is called.
    job: str
    step: str
    # The unit of time.
    unit: str
    resources: tuple[str, ...]
    # What a step may need as well as its main resource.
    helpers: tuple[str, ...]


def _workplace(opening: str, nouns: str, resources: str, helpers: str) -> Workplace:
    job, step, unit = nouns.split()
    return Workplace(
        opening, job, step, unit, tuple(resources.split(", ")), tuple(helpers.split(", "))
    )


WORKPLACES = (
    _workplace(
        "You plan the work of a print shop.", "order operation hour",
        "press, cutter, folder, binder, laminator, proofing desk, plate maker, embosser",
        "foreman, pallet truck",
    ),
    _workplace(
        "A clinic needs a timetable for its check-ups.", "patient test minute",
        "scanner, treadmill, X-ray room, hearing booth, eye room, blood lab, heart monitor, "
        "dental chair",
        "nurse, doctor",
    ),
    _workplace(
        "A caterer is cooking for several customers in one small kitchen.", "order step minute",
        "oven, mixer, grill, steamer, fryer, chopping board, smoker, chiller",
        "head chef, thermometer",
    ),
    _workplace(
        "A studio has to finish some short films.", "film session day",
        "editing suite, sound stage, colour room, music room, render farm, screening room, "
        "voice booth, title desk",
        "producer, engineer",
    ),
    _workplace(
        "A garage has cars waiting for repair.", "car repair hour",
        "lift, paint booth, welding bay, test track, wash bay, tyre machine, alignment rig, pit",
        "inspector, compressor",
    ),
    _workplace(
        "A laboratory is analysing samples for its clients.", "sample stage minute",
        "centrifuge, microscope, incubator, sequencer, fume hood, balance, freezer, shaker",
        "technician, vacuum pump",
    ),
    _workplace(
        "A software team must get its releases through shared test equipment.",
        "release check hour",
        "build server, phone rack, staging database, load generator, GPU box, signing machine, "
        "browser farm, network simulator",
        "release manager, debugger licence",
    ),
)  # fmt: skip


@dataclass(frozen=True)
class Installation:
    opening: str
    action: str
    # What each switch is, its two states, and the verbs that lead to them.
    thing: str
    on: str
    off: str
    turn_on: str
    turn_off: str
    cost_unit: str
    names: tuple[str, ...]


def _installation(opening: str, words: str, names: str) -> Installation:
    action, thing, on, off, turn_on, turn_off, cost_unit = words.split(", ")
    return Installation(
        opening, action, thing, on, off, turn_on, turn_off, cost_unit, tuple(names.split())
    )


INSTALLATIONS = (
    _installation(
        "You are preparing a water works for maintenance.",
        "procedure, valve, open, closed, opens, closes, minute",
        "inlet outlet drain bypass filter boiler tank vent return overflow sampling chlorine "
        "river sludge",
    ),
    _installation(
        "You are on call, and must change which services run on a server.",
        "script, service, running, stopped, starts, stops, second",
        "mail search billing cache login backup queue proxy chat metrics upload report "
        "calendar video",
    ),
    _installation(
        "You work the lighting desk of a theatre.",
        "cue, lamp, lit, dark, lights, darkens, second",
        "balcony aisle foyer curtain orchestra ceiling window stair tower garden mirror porch "
        "bridge fountain",
    ),
    _installation(
        "You look after the doors of a museum from its control room.",
        "command, door, locked, unlocked, locks, unlocks, credit",
        "vault library gallery cellar roof shop archive garden office studio cafe tower "
        "chapel yard",
    ),
    _installation(
        "A web shop's feature flags can be changed only through approved migrations.",
        "migration, flag, enabled, disabled, enables, disables, minute",
        "coupon wishlist review wallet banner survey preview bundle gift refund loyalty "
        "auction rental tracking",
    ),
    _installation(
        "You operate the flood barriers of a harbour town.",
        "routine, barrier, raised, lowered, raises, lowers, token",
        "canal marina ferry market quay island mill beach dock marsh station castle "
        "meadow lighthouse",
    ),
)

ACTION_NAMES = (
    "Alder", "Badger", "Cedar", "Dingo", "Eagle", "Falcon", "Gecko", "Heron", "Ibis", "Jasper",
    "Koala", "Lynx", "Maple", "Newt", "Otter", "Panda", "Quartz", "Raven", "Salmon", "Tiger",
    "Urchin", "Viper", "Walrus", "Yak", "Zebra", "Bison", "Cobra", "Lotus", "Moose", "Puffin",
    "Robin", "Tulip",
)  # fmt: skip
