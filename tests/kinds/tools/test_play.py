import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplebench.kinds.tools.play import check
from simplebench.records.items import ToolsItem
from simplebench.records.messages import ToolCall
from tests.support.scripted import call, grade_of

PROPERTIES = {
    "seats": {"type": "integer"},
    "price": {"type": "number"},
    "name": {"type": "string"},
    "paid": {"type": "boolean"},
    "row": {"type": "string", "enum": ["front", "back"], "default": "back"},
    "note": {"type": ["string", "null"]},
    "tags": {"type": "array", "items": {"type": "string"}},
    "extra": {"type": "object"},
    "loose": {},
}


def tool(name, properties, required=()):
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": "A tool.", "parameters": parameters}


TOOLS = [tool("book", PROPERTIES), tool("lamp", {"id": {"type": "integer"}}, ["id"])]


def item_of(*calls, tools=TOOLS, **fields):
    calls = [{"name": name, "arguments": arguments} for name, arguments in calls]
    return ToolsItem(prompt="Go.", tools=tools, calls=calls, **fields)


def fault_of(item, reply):
    check(item)
    grade = grade_of(item, [reply])
    assert grade.passed == ("fault" not in grade.details)
    return grade.details.get("fault")


def test_a_number_sent_as_a_string_is_a_wrong_type():
    grade = grade_of(item_of(("book", {"seats": 3})), [call("book", seats="3")])
    assert grade.reason == "Wrong type: in book, 'seats' must be of type integer, not \"3\"."
    assert grade.details == {"fault": "wrong type"}
    assert grade.expected == [{"name": "book", "arguments": {"seats": 3}}]
    assert grade.extracted == [{"name": "book", "arguments": {"seats": "3"}}]


def test_parallel_calls_pass_in_any_order():
    item = item_of(("lamp", {"id": 1}), ("lamp", {"id": 2}))
    assert fault_of(item, [call("lamp", id=2), call("lamp", id=1)]) is None
    assert fault_of(item, [call("lamp", id=1), call("lamp", id=1)]) == "wrong value"


def test_a_loose_expectation_leaves_the_strict_one_its_call():
    item = item_of(("lamp", {"id": {"$one_of": [1, 2]}}), ("lamp", {"id": 1}))
    assert fault_of(item, [call("lamp", id=1), call("lamp", id=2)]) is None


@pytest.mark.parametrize(
    ("wanted", "sent", "fault"),
    [
        ({"seats": 3}, {"seats": 3.0}, None),
        ({"seats": 1}, {"seats": True}, "wrong type"),
        ({"seats": 3}, {"seats": 4}, "wrong value"),
        ({"seats": 3}, {}, "missing argument"),
        ({"price": 3.0}, {"price": 3}, None),
        ({"price": 3.5}, {"price": 3}, "wrong value"),
        ({"paid": True}, {"paid": 1}, "wrong type"),
        ({"loose": 1}, {"loose": True}, "wrong type"),
        ({"extra": {"a": [0]}}, {"extra": {"a": [False]}}, "wrong type"),
        ({"extra": {"a": 1}}, {"extra": {"a": 1, "b": 2}}, "unexpected argument"),
        ({"name": "São Paulo"}, {"name": " sa\u0303o  paulo"}, None),
        ({"name": "Oslo"}, {"name": "Oslo, Norway"}, "wrong value"),
        ({"name": {"$one_of": ["Oslo", "Oslo, Norway"]}}, {"name": "Oslo, Norway"}, None),
        ({"name": {"$exact": "Oslo"}}, {"name": "oslo"}, "wrong value"),
        ({"name": {"$contains": "oslo"}}, {"name": "Oslo, Norway"}, None),
        ({"name": {"$contains": "oslo"}}, {"name": "Bergen"}, "wrong value"),
        ({"name": {"$optional": "Ann"}}, {}, None),
        ({"name": {"$optional": "Ann"}}, {"name": "Bob"}, "wrong value"),
        ({"row": "front"}, {"row": "Front"}, "wrong value"),
        ({}, {"row": "back"}, None),
        ({"row": "back"}, {}, None),
        ({"row": "front"}, {}, "missing argument"),
        ({}, {"row": "front"}, "wrong value"),
        ({}, {"note": None}, None),
        ({}, {"name": None}, "wrong type"),
        ({}, {"name": "Ann"}, "unexpected argument"),
        ({}, {"colour": "red"}, "unexpected argument"),
        ({"tags": ["a", "b"]}, {"tags": ["b", "a"]}, "wrong value"),
        ({"tags": {"$any_order": ["a", "b"]}}, {"tags": ["b", "a"]}, None),
        ({"tags": {"$any_order": ["a", "b"]}}, {"tags": ["a", "a"]}, "wrong value"),
        ({"tags": ["a"]}, {"tags": '["a"]'}, "wrong type"),
    ],
)
def test_how_arguments_compare(wanted, sent, fault):
    assert fault_of(item_of(("book", wanted)), call("book", **sent)) == fault


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (call("book"), "wrong tool"),
        (call("torch", id=1), "invented tool"),
        ("I turned it on.", "missing call"),
        ([call("lamp", id=1), call("lamp", id=1)], "extra call"),
        (ToolCall(name="lamp", arguments=None, raw='{"id":'), "malformed call"),
    ],
)
def test_a_failure_names_its_fault(reply, fault):
    grade = grade_of(item_of(("lamp", {"id": 1})), [reply])
    assert grade.details["fault"] == fault
    assert grade.reason.lower().startswith(fault)


def test_no_call_is_right():
    assert fault_of(item_of(), "Hello.") is None
    assert fault_of(item_of(), "") == "wrong answer"
    assert fault_of(item_of(), call("lamp", id=1)) == "extra call"
    asked = item_of(reply={"expected": "Oslo"})
    assert fault_of(asked, "It is Oslo.") is None
    assert fault_of(asked, "It is Bergen.") == "wrong answer"


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(list(PROPERTIES)), ANY_JSON, max_size=2))
def test_no_arguments_crash_the_grader(arguments):
    item = item_of(("book", {"loose": {"$one_of": [[71.5], {"a": "b"}]}, "seats": 90817}))
    assert fault_of(item, call("book", **arguments))


def one_tool(schema):
    return [tool("book", {"seats": schema})]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (item_of(("lamb", {})), "Did you mean 'lamp'"),
        (item_of(("lamp", {})), "'id' was not given"),
        (item_of(("lamp", {"id": "1"})), "must be of type integer"),
        (item_of(("lamp", {"id": {"$one_of": [1, "2"]}})), "must be of type integer"),
        (item_of(("lamp", {"id": {"$one_of": []}})), "at least one value"),
        (item_of(("lamp", {"id": {"$one_of": 1}})), "takes a list"),
        (item_of(("lamp", {"id": {"$oneof": [1]}})), r"Did you mean '\$one_of'"),
        (item_of(("lamp", {"id": {"$optional": 1}})), "required, so it cannot be"),
        (item_of(("book", {"row": "side"})), "must be one of"),
        (item_of(("book", {"sets": 1})), "'sets' is not a parameter"),
        (item_of(tools=[]), "at least one tool"),
        (item_of(tools=TOOLS * 2), "two tools are named"),
        (item_of(tools=[tool("math.add", {})]), "providers refuse"),
        (item_of(tools=[tool("a" * 65, {})]), "providers refuse"),
        (item_of(tools=[{"name": "a", "parameters": {"city": "string"}}]), "type: object"),
        (item_of(tools=one_tool({"type": "int"})), "'int' is not one of string"),
        (item_of(tools=one_tool("integer")), r"not valid JSON Schema at \$.properties.seats"),
        (item_of(("book", {"seats": 0}), tools=one_tool({"minimum": 1})), "less than the minimum"),
        (item_of(("book", {"seats": 0}), tools=one_tool({"$ref": "#/gone"})), "does not lead"),
        (item_of(("lamp", {"id": 1}), reply={"expected": "x"}), "only with 'calls: "),
        (item_of(reply={"expected": "x", "match": "number"}), "expected 'x'"),
    ],
)
def test_check_refuses_with_a_cause(item, cause):
    with pytest.raises(ValueError, match=cause):
        check(item)


def test_a_price_in_cents_is_a_multiple_of_a_cent():
    tools = one_tool({"type": "number", "multipleOf": 0.01})
    check(item_of(("book", {"seats": 19.99}), tools=tools))
    with pytest.raises(ValueError, match="not a multiple"):
        check(item_of(("book", {"seats": 19.995}), tools=tools))


def test_a_schema_is_read_by_the_draft_that_it_names():
    pair = {"type": "array", "items": [{"type": "integer"}, {"type": "string"}]}
    parameters = {"type": "object", "properties": {"seats": pair}}
    parameters["$schema"] = "http://json-schema.org/draft-07/schema#"
    check(item_of(tools=[{"name": "book", "parameters": parameters}]))
