import pytest

from simplebench.kinds.toolbox import (
    Toolbox,
    ToolError,
    array,
    boolean,
    integer,
    number,
    optional,
    record,
    string,
    tool,
)
from tests.support.scripted import call, scripted_exchange


def book(seats, **rest):
    if seats > 9:
        raise ToolError("Only 9 seats are left.")
    return {"seats": seats, **rest}


BOOK = tool(
    "book",
    "Book seats.",
    book,
    seats=integer("How many."),
    row=optional(string("Where.", ["front", "back"])),
    tip=optional(number("In euros.")),
    paid=optional(boolean("Whether paid.")),
    guests=optional(array("Who.", record("A guest.", age=integer("In years.")))),
)


def box_for(model, tools=(BOOK,)):
    exchange = scripted_exchange(model)
    exchange.begin("Go.")
    return Toolbox(exchange, tools)


async def test_calls_are_answered_in_order_and_counted():
    calls = [call("book", seats=2), call("book", seats=10), call("fly")]
    box = box_for([calls, "Done."])
    assert (await box.converse(5)).content == "Done."
    answers = [message for message in box.exchange.messages if message.role == "tool"]
    assert [answer.tool_call_id for answer in answers] == [each.id for each in calls]
    assert [answer.content for answer in answers] == [
        '{"seats": 2}',
        "Error: Only 9 seats are left.",
        'Error: Invented tool: there is no tool "fly" (on offer: book).',
    ]
    assert [logged.ok for logged in box.log] == [True, False, False]
    assert box.exchange.details == {"tool_calls": 3, "invalid_calls": 1, "turns": 2}


@pytest.mark.parametrize(
    ("arguments", "fault", "place"),
    [
        ({}, "missing argument", "seats"),
        ({"seats": "3"}, "wrong type", "seats"),
        ({"seats": True}, "wrong type", "seats"),
        ({"seats": 2.5}, "wrong type", "seats"),
        ({"seats": 1, "tip": float("nan")}, "wrong type", "tip"),
        ({"seats": 1, "paid": 1}, "wrong type", "paid"),
        ({"seats": 1, "row": None}, "wrong type", "row"),
        ({"seats": 1, "row": "Front"}, "wrong value", "row"),
        ({"seats": 1, "colour": "red"}, "unexpected argument", "colour"),
        ({"seats": 1, "guests": [{"age": 3}, {}]}, "missing argument", "guests[1].age"),
    ],
)
async def test_a_call_that_breaks_the_schema_never_reaches_the_handler(arguments, fault, place):
    box = box_for([call("book", **arguments)])
    await box.turn()
    assert box.log[0].fault.name == fault
    assert f"'{place}'" in box.log[0].result
    assert box.exchange.details["invalid_calls"] == 1


async def test_a_handler_gets_whole_numbers_as_integers():
    box = box_for([call("book", seats=3.0, tip=2, guests=[{"age": 7.0}])])
    await box.turn()
    assert box.log[0].result == '{"seats": 3, "tip": 2, "guests": [{"age": 7}]}'


async def test_the_loop_stops_at_the_limit_and_resumes():
    box = box_for([call("book", seats=1), call("book", seats=2), "Done."])
    assert await box.converse(2) is None
    assert box.exchange.messages[-1].role == "tool"
    box.exchange.say("Finished?")
    assert (await box.converse(1)).content == "Done."
    assert [logged.turn for logged in box.log] == [1, 2]


async def test_a_new_tool_is_usable_from_the_next_turn():
    tools = [tool("unlock", "Offers more.", lambda: tools.append(BOOK) or "Unlocked.")]
    replies = [[call("unlock"), call("book", seats=1)], call("book", seats=1), "Done."]
    box = box_for(replies, lambda: list(tools))
    await box.converse(3)
    assert [logged.ok for logged in box.log] == [True, False, True]
