"""Changes on request, which count only if the tests were run after the last of them."""

from dataclasses import dataclass, replace

from simplebench.kinds.coding.families.project import Project, Setting
from simplebench.kinds.coding.families.scope import choose, draw_library
from simplebench.kinds.coding.families.task import (
    Task,
    all_checks,
    broken_checks,
    coding_family,
    examples,
    shortest,
    undone,
    written_item,
)
from simplebench.kinds.family import Draw
from simplebench.kinds.words import bullets

_EDITS = (1, 1, 2, 2, 3, 4, 6, 10, 15, 24)
_EDITS_WITH_A_PUBLIC_CHECK = (1, 1, 2, 2, 3, 3, 3, 2, 2, 2)
_MISSING_BODIES_FROM = 3


@dataclass(frozen=True)
class NewValue:
    setting: Setting
    # The functions that spell the value out.
    needs: list[str]

    @property
    def subject(self) -> str:
        return self.setting.meaning

    def undo(self, project: Project) -> Project:
        old = {self.setting.name: self.setting.other_value}
        users = [project.functions[name] for name in self.needs]
        return project.having(*(replace(f, constants={**f.constants, **old}) for f in users))

    def request(self, goal: Project, level: int) -> str:
        user = goal.functions[self.needs[0]]
        old, new = self.setting.other_value, user.constants[self.setting.name]
        where = f" See `{user.name}` in {user.file}." if level == 1 else ""
        return f"Change {self.setting.meaning} from {old} to {new}.{where}"


@dataclass(frozen=True)
class MissingBody:
    subject: str

    @property
    def needs(self) -> list[str]:
        return [self.subject]

    def undo(self, project: Project) -> Project:
        function = project.functions[self.subject]
        head = function.template.rpartition('"""')[0]
        return project.having(
            replace(function, template=f'{head}"""\n    raise NotImplementedError')
        )

    def request(self, goal: Project, level: int) -> str:
        file = goal.functions[self.subject].file
        return f"Write the body of `{self.subject}` in {file}, as its docstring describes."


def plan(draw: Draw) -> Task:
    library = draw_library(draw)
    offers: list[NewValue | MissingBody] = [
        NewValue(setting, library.users_of(setting)) for setting in library.settings
    ]
    if draw.level >= _MISSING_BODIES_FROM:
        offers += [MissingBody(name) for name in library.functions]

    def shows(edit: NewValue | MissingBody) -> bool:
        part = library.only(edit.needs)
        return len(broken_checks(part, edit.undo(part), edit.needs[0])) > 1

    goal, edits = choose(draw, library, offers, _EDITS[draw.level - 1], shows)
    undos = [edit.undo for edit in edits]
    start = undone(goal, undos)
    paragraphs = [
        "Make this change:" if len(edits) == 1 else "Make these changes:",
        bullets(edit.request(goal, draw.level) for edit in edits),
        "Keep all other behaviour as it is.",
    ]
    public = [
        shortest(broken_checks(goal, edit.undo(goal), edit.needs[0]))
        for edit in edits[: _EDITS_WITH_A_PUBLIC_CHECK[draw.level - 1]]
    ] + examples(draw, goal, start)
    request = "\n\n".join(paragraphs)
    checks = all_checks(goal, [edit.needs[0] for edit in edits])
    item = written_item(goal, request, start.files(), checks, public, must_verify=True)
    return Task(item, goal, undos)


FAMILY = coding_family("edit-and-verify", "Make requested changes, then run the tests.", plan)
