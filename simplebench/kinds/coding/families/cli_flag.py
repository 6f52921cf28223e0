"""New options for a command line, which must work together with those that it has."""

import shlex
from dataclasses import dataclass, replace

from simplebench.kinds.coding.families.command_checks import (
    BAD_NUMBERS_FROM,
    Runs,
    hidden_uses,
    telling_command,
)
from simplebench.kinds.coding.families.command_line import (
    SCRIPT,
    Command,
    in_order,
    script_files,
)
from simplebench.kinds.coding.families.options import OPTIONS, SIMPLE_OPTIONS, Option
from simplebench.kinds.coding.families.scope import choose, draw_library
from simplebench.kinds.coding.families.task import (
    Task,
    all_checks,
    coding_family,
    written_item,
)
from simplebench.kinds.family import Draw
from simplebench.kinds.words import bullets
from simplebench.records.items.coding import AnyCheck

_COMMANDS = (1, 1, 1, 2, 2, 2, 3, 4, 5, 7)
_NEW_OPTIONS = (1, 1, 2, 2, 3, 4, 5, 6, 7, 9)
_OLD_OPTIONS = (0, 1, 1, 2, 2, 3, 3, 3, 3, 3)
_NEW_PARAMETERS = (0, 1, 1, 1, 1, 2, 2, 3, 4, 6)
_PUBLIC_USES = (1, 2, 3, 3, 3, 3, 2, 2, 1, 1)
_EXAMPLE_UP_TO = 3


@dataclass(frozen=True)
class _Offer:
    subject: str

    @property
    def needs(self) -> list[str]:
        return [self.subject]


def plan(draw: Draw) -> Task:
    rng, step = draw.rng, draw.level - 1
    library = draw_library(draw)
    offers = [
        _Offer(name)
        for name, function in library.functions.items()
        if function.is_command and not (draw.level == 1 and library.callees(name))
    ]
    project, chosen = choose(draw, library, offers, _COMMANDS[step])
    commands = [telling_command(project, project.functions[offer.subject]) for offer in chosen]
    pool = SIMPLE_OPTIONS if draw.level == 1 else OPTIONS
    drawn = rng.sample(pool, _NEW_OPTIONS[step] + _OLD_OPTIONS[step])
    drawn = [replace(option, name=rng.choice(option.name.split())) for option in drawn]
    order = [option for option in in_order(rng.shuffled(drawn)) if isinstance(option, Option)]
    new = drawn[: _NEW_OPTIONS[step]]
    old = [option for option in order if option not in new]
    parameters = [(command, name) for command in commands for name in command.fixed]
    parameters = rng.shuffled(parameters)[: _NEW_PARAMETERS[step]]

    runs = Runs(rng, project, commands, order)
    uses = [runs.check(runs.any_command(), [option]) for option in new]
    plain = [runs.check(command, []) for command in commands]
    # The task leaves the functions alone, and each check costs a process.
    library_checks = all_checks(project)[::2]
    checks: list[AnyCheck] = [
        *uses,
        *plain,
        *hidden_uses(runs, new, parameters, draw.level),
        *library_checks,
    ]
    files = project.files() | script_files(project, commands, old)
    request = _request(commands, new, order, parameters, draw.level)
    if draw.level <= _EXAMPLE_UP_TO:
        command = shlex.join(uses[0].command)
        request += f"\n\nFor example, `python {command}` must print:\n\n```\n{uses[0].prints}```"
    item = written_item(project, request, files, checks, [*uses[: _PUBLIC_USES[step]], plain[0]])
    return Task(item, project)


def _request(
    commands: list[Command],
    new: list[Option],
    order: list[Option],
    parameters: list[tuple[Command, str]],
    level: int,
) -> str:
    has_several = len(commands) > 1
    lines = [f"`{option.usage}` {option.effect}." for option in new] + [
        f"`--{name} N`{f', for `{command.name}` only,' if has_several else ''} passes N as "
        f"`{name}` to `{command.function.name}`; the default stays {command.fixed[name]}."
        for command, name in parameters
    ]
    notes = []
    if has_several:
        notes.append("Options follow the command's name. Unless stated, every command takes them.")
    if parameters or any(option.takes == "N" for option in new):
        notes.append("N is a whole number, 0 or more.")
    if level >= BAD_NUMBERS_FROM and any(option.takes == "N" for option in new):
        notes.append("If a new option is given a negative N, exit with status 2.")
    if len(order) > 1:
        sequence = ", ".join(f"`--{option.name}`" for option in order)
        notes.append(
            "Options can be combined. However they are typed, each works on the outcome of those "
            f"before it in this order: {sequence}."
        )
    notes.append("What works now must print the same as before.")
    these = "this option" if len(lines) == 1 else "these options"
    head = f"`python {SCRIPT}` prints a row, `value: result`, for each value given. Add {these}:"
    return "\n\n".join([head, bullets(lines), " ".join(notes)])


FAMILY = coding_family("cli-flag", "Add options to a command line.", plan)
