"""Help with the options under headings, in the order in which they are declared."""

from typing import Any

from typer.core import TyperCommand


class GroupedCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                default = "Arguments" if parameter.param_type_name == "argument" else "Options"
                heading = getattr(parameter, "rich_help_panel", None) or default
                groups.setdefault(heading, []).append(row)
        if len(groups.get("Options", ())) == 1 and len(groups) > 2:
            del groups["Options"]  # only --help
        for heading, rows in groups.items():
            with formatter.section(heading):
                formatter.write_dl(rows)
