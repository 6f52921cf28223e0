"""Writes small packs and plugins, and reads them as a run would."""

import json
from textwrap import dedent

import pytest

from simplebench.errors import SimplebenchError
from simplebench.kinds import plugins
from simplebench.suites.resolve import open_suite


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return path


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def items_of(source, **options):
    return list(open_suite(str(source), **options).items)


def warnings_of(source, **options):
    suite = open_suite(str(source), **options)
    list(suite.items)
    return suite.warnings


def refusal(source, **options):
    with pytest.raises(SimplebenchError) as caught:
        items_of(source, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def forget_plugins(monkeypatch):
    monkeypatch.setattr(plugins, "_families", {})
    monkeypatch.setattr(plugins, "_graders", {})
