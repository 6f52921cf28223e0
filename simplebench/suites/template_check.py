"""Tries each prompt template on each row, so that a fault shows before the first request."""

from collections.abc import Iterator, Sequence

from simplebench.errors import SimplebenchError, did_you_mean
from simplebench.kinds.templates import WHOLE_ROW, columns_by_variable, compiled, render
from simplebench.records.items import Item
from simplebench.records.items.base import PromptedItem, TemplateRow
from simplebench.records.settings import PromptTemplate
from simplebench.suites.files.source import quoted, quoted_list
from simplebench.suites.resolve import Suite


def with_templates_checked(
    suites: Sequence[Suite], templates: Sequence[PromptTemplate]
) -> list[Suite]:
    """The same suites. Reading their items raises an error if a template does not fit them."""
    return [
        suite._replace(items=_checked(suite, templates, is_alone=len(suites) == 1))
        for suite in suites
    ]


def _checked(suite: Suite, templates: Sequence[PromptTemplate], is_alone: bool) -> Iterator[Item]:
    checks = [_Check(template) for template in templates]
    rows = others = 0
    for item in suite.items:
        if isinstance(item, PromptedItem) and item.template_row:
            rows += 1
            if not templates and not item.prompt:
                raise SimplebenchError(
                    f"The rows of {suite.name} need a template. Give one with --prompt."
                )
            for check in checks:
                check.try_row(item, item.template_row)
        else:
            others += 1
        yield item
    if templates and not rows and is_alone:
        raise SimplebenchError(
            f"--prompt is filled from the rows of your own file, but the items of {suite.name} "
            "have their own prompts. Give your file with --suite, or use --system."
        )
    if templates and others:
        suite.warnings.append(
            f"--prompt does not apply to {others:,} items of {suite.name}, which have their own."
        )
    for check in checks if rows else ():
        suite.warnings.extend(check.finish())


class _Check:
    def __init__(self, template: PromptTemplate) -> None:
        self._text = template.text
        self._subject = f"The prompt {quoted(template.name)}"
        self._columns: dict[str, None] = {}
        self._filled: set[str] = set()
        self._leaked: dict[str, None] = {}
        self._needs_json = self._has_images = False
        try:
            self._variables = compiled(self._text).variables
        except Exception as error:
            line = f" on line {error.lineno}" if hasattr(error, "lineno") else ""
            cause = str(getattr(error, "message", None) or error).rstrip(".")
            raise SimplebenchError(
                f"{self._subject} is not a valid template{line}: {cause}. Write a column as "
                "{{ name }}, and put literal {{ or {% between {% raw %} and {% endraw %}."
            ) from None

    def try_row(self, item: PromptedItem, row: TemplateRow) -> None:
        self._columns.update(dict.fromkeys(row.values))
        self._needs_json |= len(row.answers) > 1 and not getattr(item, "response_schema", None)
        self._has_images |= bool(getattr(item, "images", None))
        try:
            prompt = render(self._text, row.values)
        except Exception as error:
            self._refuse_unknown_variables()
            raise SimplebenchError(
                f"{self._subject} fails on row {item.id}: {str(error).rstrip('.')}. "
                f"The row has the columns {quoted_list(row.values)}."
            ) from None
        if not prompt.strip():
            raise SimplebenchError(
                f"{self._subject} is empty for row {item.id}. Fill in the row, or remove it."
            )
        if WHOLE_ROW in self._variables:
            self._leaked.update(
                (name, None) for name in row.answers if self._depends_on(name, row, prompt)
            )
        columns = columns_by_variable(tuple(row.values))
        for variable in self._variables:
            if row.values.get(columns.get(variable, "")) not in (None, ""):
                self._filled.add(variable)
            if columns.get(variable) in row.answers:
                self._leaked[columns[variable]] = None

    def _depends_on(self, column: str, row: TemplateRow, prompt: str) -> bool:
        try:
            return render(self._text, row.values | {column: "\0"}) != prompt
        except Exception:
            return True

    def _refuse_unknown_variables(self) -> None:
        known = columns_by_variable(tuple(self._columns))
        for name in sorted(self._variables - known.keys() - {WHOLE_ROW}):
            raise SimplebenchError(
                f"{self._subject} uses {quoted(name)}, which is not a column."
                f"{did_you_mean(name, filter(str.isidentifier, known))} "
                f"The columns are {quoted_list(self._columns)}."
            )

    def finish(self) -> Iterator[str]:
        """Yield the warnings, once all rows have been tried."""
        self._refuse_unknown_variables()
        if self._leaked:
            yield (
                f"{self._subject} uses the expected column {quoted_list(self._leaked)}, so it "
                "may leak the answer to the model and inflate the score."
            )
        if empty := sorted(self._variables - self._filled - {WHOLE_ROW}):
            yield f"{self._subject} uses {quoted_list(empty)}, which is empty in every row."
        if not self._variables:
            for column in self._columns:
                if f"{{{column}}}" in self._text:
                    raise SimplebenchError(
                        f"{self._subject} has {{{column}}} in single braces, so no row would "
                        f"reach the model. Write {{{{ {column} }}}}."
                    )
            if not self._has_images:
                yield (
                    f"{self._subject} uses no column, so every row is asked the same. "
                    f"The columns are {quoted_list(self._columns)}."
                )
        if self._needs_json and "json" not in self._text.lower() and '{"' not in self._text:
            yield (
                f"{self._subject} does not ask for JSON, but with several --expected columns "
                "a reply must be a JSON object that has them as keys."
            )
