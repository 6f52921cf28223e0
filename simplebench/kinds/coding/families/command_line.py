"""A command line over some of a project's functions: its source, and what it prints."""

from dataclasses import dataclass
from typing import Any

from simplebench.kinds.coding.families.options import Option
from simplebench.kinds.coding.families.project import Function, Project

SCRIPT = "cli.py"
_FORMAT_ROWS = 'lines = [f"{value}: {result}" for value, result in rows]'


@dataclass(frozen=True)
class Command:
    """It calls `function` with each value on the command line, followed by `fixed`."""

    function: Function
    fixed: dict[str, int]

    @property
    def name(self) -> str:
        return self.function.name.replace("_", "-")

    def values_declaration(self, parser: str) -> str:
        type_name = next(iter(self.function.parameters.values()))
        return f'{parser}.add_argument("values", nargs="+", type={type_name})'

    def code(self) -> str:
        arguments = ", ".join(["value", *(f"{name}={n}" for name, n in self.fixed.items())])
        return f"rows = [(value, {self.function.name}({arguments})) for value in args.values]"


def in_order(options: list[Option]) -> list[Option | str]:
    on_rows = [option for option in options if option.statement.startswith("rows")]
    return [*on_rows, _FORMAT_ROWS, *(option for option in options if option not in on_rows)]


def printed(rows: list[tuple[Any, int]], given: dict[Option, Any], order: list[Option]) -> str:
    scope: dict[str, Any] = {"rows": rows}
    for step in in_order([option for option in order if option in given]):
        if isinstance(step, Option):
            scope[step.takes] = given[step]
        # These statements are simplebench's own.
        exec(step.statement if isinstance(step, Option) else step, scope)
    return "".join(f"{line}\n" for line in scope["lines"])


def script_files(
    project: Project, commands: list[Command], options: list[Option]
) -> dict[str, str]:
    """With several commands, the parser has a file of its own."""
    imports = project.imports(command.function.name for command in commands)
    output = [
        line
        for step in in_order(options)
        for line in (step.code() if isinstance(step, Option) else [step])
    ] + ["for line in lines:", "    print(line)"]
    if len(commands) == 1:
        body = [
            "parser = argparse.ArgumentParser()",
            commands[0].values_declaration("parser"),
            *(option.declaration("parser") for option in options),
            "args = parser.parse_args()",
            commands[0].code(),
        ]
        return {SCRIPT: _script(f"import argparse\n\n{imports}", body + output)}
    parser = [
        "shared = argparse.ArgumentParser(add_help=False)",
        *(option.declaration("shared") for option in options),
        "parser = argparse.ArgumentParser()",
        'commands = parser.add_subparsers(dest="command", required=True)',
    ]
    body = ["args = build_parser().parse_args()"]
    for index, command in enumerate(commands):
        parser.append(f'command = commands.add_parser("{command.name}", parents=[shared])')
        parser.append(command.values_declaration("command"))
        body.append(f'{"elif" if index else "if"} args.command == "{command.name}":')
        body.append(f"    {command.code()}")
    return {
        "arguments.py": '"""The arguments of the command line."""\n\nimport argparse\n\n\n'
        + _function("build_parser", [*parser, "return parser"]),
        SCRIPT: _script(f"from arguments import build_parser\n{imports}", body + output),
    }


def _function(name: str, body: list[str]) -> str:
    return f"def {name}():\n" + "".join(f"    {line}\n" for line in body)


def _script(imports: str, body: list[str]) -> str:
    return (
        f'"""Prints a row, "value: result", for each value given."""\n\n{imports}\n\n\n'
        f'{_function("main", body)}\n\nif __name__ == "__main__":\n    main()\n'
    )
