"""The refactorings. Each is made by undoing it in the finished project."""

import ast
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

from simplebench.kinds.coding.families.project import Function, Project, substitute
from simplebench.kinds.coding.families.task import lowered
from simplebench.kinds.words import listed
from simplebench.records.items.coding import StructureCheck

_SHARED_MODULE = "common"


@dataclass(frozen=True)
class Refactoring(ABC):
    subject: str
    # A function that calls the subject.
    user: str

    @property
    def needs(self) -> list[str]:
        return [self.user]

    def prepare(self, goal: Project) -> Project:
        return goal

    @abstractmethod
    def undo(self, project: Project) -> Project: ...

    @abstractmethod
    def request(self, goal: Project) -> str: ...

    def checks(self, goal: Project) -> list[StructureCheck]:
        """The subject is defined in its file, and those who need it call it."""
        home = goal.functions[self.subject].file
        return [StructureCheck(file=home, defines=[self.subject], hidden=True)] + [
            StructureCheck(
                file=goal.functions[user].file, calls={user: [self.subject]}, hidden=True
            )
            for user in goal.callers(self.subject)
        ]


class Rename(Refactoring):
    def undo(self, project: Project) -> Project:
        old = {self.subject: project.functions[self.subject].spare_name}
        functions = [_renamed(function, old) for function in project.functions.values()]
        return replace(project, functions={function.name: function for function in functions})

    def request(self, goal: Project) -> str:
        function = goal.functions[self.subject]
        return (
            f"Rename `{function.spare_name}` in {function.file} to `{function.name}`, and update "
            "every use of it. Keep no alias under the old name."
        )

    def checks(self, goal: Project) -> list[StructureCheck]:
        function = goal.functions[self.subject]
        return [_lacks(function.file, function.spare_name), *super().checks(goal)]


class Extract(Refactoring):
    @staticmethod
    def suits(function: Function) -> bool:
        return function.template.rpartition('"""\n')[2].lstrip().startswith("return ")

    def undo(self, project: Project) -> Project:
        helper = project.functions[self.subject]
        users = [project.functions[name] for name in project.callers(self.subject)]
        project = project.having(*(_inlined(helper, user) for user in users))
        rest = {name: f for name, f in project.functions.items() if name != self.subject}
        return replace(project, functions=rest)

    def request(self, goal: Project) -> str:
        helper = goal.functions[self.subject]
        users = listed([f"`{name}`" for name in goal.callers(self.subject)])
        return (
            f"Extract a function `{helper.name}({', '.join(helper.parameters)})` into "
            f"{helper.file}, and call it from {users} in place of the inline calculation. "
            f"It must {lowered(helper.docstring)}"
        )


class Merge(Refactoring):
    def undo(self, project: Project) -> Project:
        original, user = project.functions[self.subject], project.functions[self.user]
        to_copy = {original.name: original.spare_name}
        copy = replace(_renamed(original, to_copy), module=user.module)
        return project.having(copy, _renamed(user, to_copy))

    def request(self, goal: Project) -> str:
        original = goal.functions[self.subject]
        return (
            f"{goal.functions[self.user].file} has its own copy of `{original.name}` from "
            f"{original.file}, under another name. Delete the copy and call the original."
        )

    def checks(self, goal: Project) -> list[StructureCheck]:
        file, original = goal.functions[self.user].file, goal.functions[self.subject]
        gone = [_lacks(file, original.spare_name), _lacks(file, original.name)]
        return gone + super().checks(goal)


@dataclass(frozen=True)
class Move(Refactoring):
    old_module: str

    def prepare(self, goal: Project) -> Project:
        goal = replace(goal, modules={**goal.modules, _SHARED_MODULE: "Shared helpers."})
        return goal.having(replace(goal.functions[self.subject], module=_SHARED_MODULE))

    def undo(self, project: Project) -> Project:
        project = project.having(replace(project.functions[self.subject], module=self.old_module))
        if any(function.module == _SHARED_MODULE for function in project.functions.values()):
            return project
        modules = {name: text for name, text in project.modules.items() if name != _SHARED_MODULE}
        return replace(project, modules=modules)

    def request(self, goal: Project) -> str:
        return (
            f"Move `{self.subject}` from {self.old_module}.py to the new file "
            f"{_SHARED_MODULE}.py, and import it from there wherever it is used."
        )

    def checks(self, goal: Project) -> list[StructureCheck]:
        return [_lacks(f"{self.old_module}.py", self.subject), *super().checks(goal)]


def _lacks(file: str, name: str) -> StructureCheck:
    return StructureCheck(file=file, lacks=[name], hidden=True)


def _renamed(function: Function, names: dict[str, str]) -> Function:
    name = names.get(function.name, function.name)
    return replace(function, name=name, template=substitute(function.template, names))


def _inlined(helper: Function, user: Function) -> Function:
    """Edits the text, which keeps the layout and does not depend on how Python prints a tree."""
    body = helper.template.rpartition('"""\n')[2].strip().removeprefix("return ")
    text = user.template
    while found := _first_call(text, helper.name):
        parent, call = found
        given = [_operand(ast.get_source_segment(text, node) or "", node) for node in call.args]
        inline = substitute(body, dict(zip(helper.parameters, given, strict=True)))
        for operand in given:
            inline = inline.replace(f"({operand})", operand) if operand[0] == "(" else inline
        if not isinstance(parent, ast.stmt | ast.Call | ast.List):
            inline = _operand(inline, ast.parse(inline, mode="eval").body)
        text = text.replace(ast.get_source_segment(text, call) or "", inline, 1)
    return replace(user, template=text)


def _first_call(source: str, name: str) -> tuple[ast.AST, ast.Call] | None:
    calls = [
        (parent, node)
        for parent in ast.walk(ast.parse(source))
        for node in ast.iter_child_nodes(parent)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name
    ]
    return min(calls, key=lambda found: (found[1].lineno, found[1].col_offset), default=None)


def _operand(text: str, node: ast.expr) -> str:
    is_tight = isinstance(node, ast.Name | ast.Constant | ast.Call | ast.Subscript | ast.List)
    return text if is_tight else f"({text})"
