import pytest

from simplebench.kinds.answer.listing import list_item
from simplebench.records.items import AnswerItem, ToolsItem
from simplebench.report.html.expected import describe_expected, describe_extracted
from tests.support.artifacts import make_result


def describe(expected, kind="answer", item=None):
    return describe_expected(make_result("f", kind=kind, expected=expected), item)


def test_the_spellings_of_one_list_are_shown_once():
    item = list_item("Order them.", ["Ann", "Bo", "Cy"])
    assert len(item.expected) == 4
    assert describe(item.expected, item=item) == describe(item.expected) == "Ann, Bo, Cy"


@pytest.mark.parametrize(
    ("expected", "fields", "text"),
    [
        (["Oslo", "Christiania"], {"match": "text"}, "Oslo\nor Christiania"),
        ("refund", {"match": "contains"}, "A reply that contains: refund"),
        (["a, b", "a,b"], {"match": "regex"}, "A reply that matches: a, b\nor a,b"),
        ("B", {"match": "choice", "choices": ["red", "blue"]}, "B) blue"),
        ("B", {"match": "text"}, "B"),
        ([], {"match": "none"}, None),
        (["x", "y"], {"match": "text", "grader": "mine"}, '["x","y"]'),
    ],
)
def test_an_answer_is_described_by_how_it_is_matched(expected, fields, text):
    assert describe(expected, item=AnswerItem(prompt="?", expected=expected, **fields)) == text


@pytest.mark.parametrize("kind", ["answer", "instruction", "tools"])
@pytest.mark.parametrize(
    ("expected", "text"), [(["x", "y"], '["x","y"]'), ([1, {}], "[1,{}]"), ({"a": 1}, '{"a":1}')]
)
def test_a_value_of_unknown_shape_stays_json(expected, text, kind):
    assert describe(expected, kind) == text


def test_calls_read_as_calls():
    arguments = {
        "city": {"$one_of": ["Oslo", "OSL"]},
        "days": {"$optional": 3},
        "filter": {"tags": {"$any_order": ["a", "b"]}},
    }
    assert describe([{"name": "find", "arguments": arguments}], "tools") == (
        'find(city="Oslo" or "OSL", days=3 (optional), filter={"tags": ["a", "b"] in any order})'
    )
    assert describe([], "tools") == "No tool call"
    bfcl = ToolsItem(prompt="?", tools=[], calls=[], rules="bfcl")
    calls = [{"name": "f", "arguments": {"n": [1, ""]}}]
    assert describe(calls, "tools", bfcl) == "f(n=1 or left out)"


def test_a_models_own_call_is_not_read_as_a_matcher():
    calls = [{"name": "f", "arguments": {"n": {"$optional": "3"}}}]
    result = make_result("f", kind="tools", extracted=calls)
    assert describe_extracted(result) == 'f(n={"$optional":"3"})'


def test_constraints_stand_one_to_a_line():
    rules = [{"words": {"min": 10, "max": 49}}, {"starts_with": "Hi"}, {"lines": {"max": 2}}]
    assert describe(rules, "instruction") == 'words: 10 to 49\nstarts with: "Hi"\nlines: at most 2'
    turns = [[{"includes": ["a", "b"]}], [{"json": {"equals": {"n": 1}}}]]
    assert describe(turns, "instruction") == (
        'Reply 1\n  includes: "a", "b"\nReply 2\n  JSON equal to {"n":1}'
    )
