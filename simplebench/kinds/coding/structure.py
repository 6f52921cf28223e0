"""Reads the project's code without running it."""

import ast
import warnings
from collections.abc import Iterator, Mapping

from simplebench.kinds.coding.project import MAX_FILE_CHARACTERS
from simplebench.records.items.coding import StructureCheck

SOURCE_NAME = "<project>"
# Remarks on the model's style would land on the user's terminal.
warnings.filterwarnings("ignore", module=SOURCE_NAME)

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def parse(source: str) -> ast.Module | None:
    """The syntax tree, or None if Python would not accept the source."""
    if len(source) > MAX_FILE_CHARACTERS:
        return None
    try:
        tree = ast.parse(source.removeprefix("\ufeff"), SOURCE_NAME)
        compile(tree, SOURCE_NAME, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree


def defined_names(source: str) -> set[str]:
    tree = parse(source)
    return {name for name, _ in _definitions(tree)} if tree else set()


def structure_fault(check: StructureCheck, project: Mapping[str, str]) -> str | None:
    if check.file not in project:
        return "does not exist"
    tree = parse(project[check.file])
    if tree is None:
        return "is not valid Python"
    defined = dict(_definitions(tree))
    for name in (*check.defines, *check.calls):
        if name not in defined:
            return f"does not define {name}"
    for name in check.lacks:
        if name in defined:
            return f"still defines {name}"
    aliases = {n.asname: n.name for n in ast.walk(tree) if isinstance(n, ast.alias) and n.asname}
    for caller, callees in check.calls.items():
        used = {aliases.get(name, name) for name in _names_called(defined[caller])}
        for callee in callees:
            if callee.rpartition(".")[2] not in used:
                return f"does not call {callee} in {caller}"
    return None


def _definitions(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.AST]]:
    """Functions, classes and variables of the module, and `Class.member` for those of a class."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, Definition):
            yield prefix + node.name, node
            if isinstance(node, ast.ClassDef):
                yield from _definitions(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                for name in ast.walk(target):
                    if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                        yield prefix + name.id, node


def _names_called(definition: ast.AST) -> Iterator[str]:
    """A function that is handed to another, as in `map(clean, rows)`, counts as called."""
    for call in ast.walk(definition):
        if isinstance(call, ast.Call):
            for node in (call.func, *call.args, *(keyword.value for keyword in call.keywords)):
                if isinstance(node, ast.Name):
                    yield node.id
                elif isinstance(node, ast.Attribute):
                    yield node.attr
