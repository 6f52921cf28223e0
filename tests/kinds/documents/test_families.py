import json
import re
from collections import Counter
from functools import cache

import pytest

from simplebench.kinds.answer.documents.fields import FieldsQuestion
from simplebench.kinds.answer.documents.short_answer import NUMBER, one_of, stated_value
from simplebench.kinds.answer.families.cited_answers import ShortEvidence
from simplebench.kinds.answer.families.routing import Workload
from simplebench.kinds.instruction.rewrites import Digest, Rewrite
from simplebench.kinds.play import play
from simplebench.kinds.registry import built_in_family
from simplebench.records.items import WorldItem
from simplebench.suites.resolve import open_suite
from tests.kinds.documents import solvers
from tests.support.scripted import scripted_exchange

NAMES = ("routing", "mail-extraction", "cited-answers", "long-document", "rewriting")
every_family = pytest.mark.parametrize("name", NAMES)


@cache
def world(name, level, index, size=None):
    family = built_in_family(name)
    return family.world(family.item(level, 3, index, size))


def solved(name, prompt):
    answer = getattr(solvers, name.replace("-", "_"))(prompt)
    return answer if isinstance(answer, str) else json.dumps(answer)


def near_misses(name, reply):
    """The reply with one detail changed."""
    if name == "routing" and "{" in reply:
        yield re.sub(r'\w+"}', 'Zephyr"}', reply)
    elif re.search(r"\d", reply):
        yield re.sub(r"(?<![QP\d])\d+", lambda n: str(int(n[0]) + 1), reply, count=1)
    else:
        yield reply[:-2]
    if name == "cited-answers" and "{" in reply:
        yield reply.replace('["P', '["P99", "P', 1)
        yield re.sub(r'"P\d+"(, )?', "", reply, count=1)
    if name == "rewriting":
        yield " ".join(sorted(reply.split()))
        yield reply.rpartition("\n")[0]


async def graded(question, reply):
    return await question.play(scripted_exchange([reply]))


@every_family
@pytest.mark.parametrize("level", range(1, 11))
async def test_a_solution_from_the_prompt_passes_and_near_misses_fail(name, level):
    for index in range(2 if name == "long-document" or level > 8 else 6):
        exchange = scripted_exchange(lambda messages, _: solved(name, messages[-1].content))
        grade = await play(built_in_family(name).item(level, 3, index), exchange)
        assert grade.passed, (index, grade.reason)
        prompt, reply = (message.content for message in exchange.messages)
        assert prompt == world(name, level, index).prompt
        for wrong in near_misses(name, reply):
            assert not (await graded(world(name, level, index), wrong)).passed, wrong


@every_family
@pytest.mark.parametrize("level", [1, 2, 3])
async def test_policies_that_do_no_work_pass_few_items(name, level):
    questions = [world(name, level, index) for index in range(200 if level == 1 else 20)]
    [(commonest, _)] = Counter(solved(name, one.prompt) for one in questions).most_common(1)
    unanswerable = json.dumps({f"Q{n}": {"answer": None, "sources": []} for n in range(1, 9)})
    policies = [
        lambda prompt: commonest,
        lambda prompt: unanswerable,
        lambda prompt: "I cannot help with that.",
        lambda prompt: prompt,
        lambda prompt: "".join(re.findall(r"(?<=[ $])\d+|(?<=\n- )\w+", prompt)[:1]),
        lambda prompt: prompt.split("\n\n")[1],
    ]
    for number, policy in enumerate(policies):
        passes = [(await graded(one, policy(one.prompt))).passed for one in questions]
        assert sum(passes) <= 0.15 * len(passes), number


def tokens(text):
    """An upper estimate, for a tokenizer that splits numbers into digits and names in two."""
    return len(re.findall(r"[A-Z]|[a-z]+|\S|\n| (?=\d)", text))


@every_family
def test_prompts_keep_to_their_sizes(name):
    assert all(tokens(world(name, 1, index).prompt) < 300 for index in range(6))
    level, limit = (5, 3500) if name == "long-document" else (10, 6000)
    assert all(tokens(world(name, level, index).prompt) < limit for index in range(6))


@pytest.mark.parametrize("size", [1000, 32_000])
@pytest.mark.parametrize("level", [1, 10])
async def test_a_long_document_follows_its_size(size, level):
    [item] = open_suite(f"long-document:{size}", level=level, count=1).items
    assert WorldItem.model_validate(item.as_data()).size == size
    exchange = scripted_exchange(lambda messages, _: solved(item.family, messages[-1].content))
    assert (await play(item, exchange)).passed
    assert 0.7 * size < tokens(exchange.messages[0].content) < 1.1 * size


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ('{"T1": "Elm", "T2": "Oak", "T3": "Oak"}', "Every ticket goes"),
        ('{"t1": "team oak", "T2": "Elm", "T3": "Oak"}', "Every ticket goes"),
        ('{"T1": "Oak", "T2": "Oak", "T3": "Elm"}', "T3 must go to Oak."),
        ('{"T1": "Elm", "T2": "Elm", "T3": "Oak"}', "Elm gets 40 minutes"),
        ('{"T1": "Elm", "T3": "Oak"}', "T2 must go to Elm or Oak."),
    ],
)
async def test_any_routing_that_fits_the_teams_time_passes(reply, reason):
    allowed = {"T1": ["Elm", "Oak"], "T2": ["Elm", "Oak"], "T3": ["Oak"]}
    plan = {"T1": "Elm", "T2": "Oak", "T3": "Oak"}
    needs, limits = {"minutes": dict.fromkeys(allowed, 20)}, {"minutes": {"Elm": 20, "Oak": 40}}
    grade = await graded(Workload("?", plan, allowed, needs, limits), reply)
    assert grade.reason.startswith(reason)
    assert grade.passed == reason.startswith("Every")


async def test_a_routing_that_fits_the_time_but_not_the_budget_fails():
    allowed = {"T1": ["Elm", "Oak"], "T2": ["Elm", "Oak"]}
    needs = {"minutes": {"T1": 20, "T2": 20}, "dollars": {"T1": 10, "T2": 30}}
    limits = {"minutes": {"Elm": 20, "Oak": 20}, "dollars": {"Elm": 10, "Oak": 30}}
    question = Workload("?", {"T1": "Elm", "T2": "Oak"}, allowed, needs, limits)
    grade = await graded(question, '{"T1": "Oak", "T2": "Elm"}')
    assert (grade.passed, grade.reason) == (
        False,
        "Elm gets 30 dollars of tickets, but has only 10.",
    )


@pytest.mark.parametrize(
    ("answer", "sources", "reason"),
    [
        (5, ["P1", "P2"], "Every field is right"),
        (5, [3, "[P4]"], "Every field is right"),
        (6, ["P3", "P4"], "The reply gets 1 of 1 fields wrong"),
        (5, ["P1", "P3"], "The passages cited for Q1 do not settle it"),
        (5, ["P1", "P99"], "The passages cited for Q1 do not settle it"),
        (5, None, "The passages cited for Q1 do not settle it"),
        (5, ["P1", "P2", "P3"], "Q1 cites 3 passages, but the limit is 2"),
    ],
)
async def test_any_few_passages_that_settle_a_figure_pass(answer, sources, reason):
    facts = {"1": {"a": 1, "b": 1}, "2": {"a": 1, "b": -1}, "3": {"a": 1, "c": 1}, "4": {"c": 1}}
    expected = {"Q1": {"answer": 5, "sources": ["P1", "P2"]}}
    question = ShortEvidence("?", expected, {"Q1": "a"}, facts, 2)
    grade = await graded(question, json.dumps({"Q1": {"answer": answer, "sources": sources}}))
    assert grade.reason.startswith(reason)
    assert grade.passed == reason.startswith("Every")


def test_the_prompt_says_when_a_working_can_use_more_passages_than_may_be_cited():
    assert all("cancels out" in world("cited-answers", level, 0).prompt for level in (6, 7))
    assert all("cite at most" in world("cited-answers", level, 0).prompt for level in (8, 9, 10))


def test_the_documents_suite_has_each_family_at_each_level():
    cells = {(item.family, item.level) for item in open_suite("documents").items}
    assert cells == {(name, level) for name in NAMES for level in range(1, 11)}


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("**Ben**", "ben"),
        ("Ben handles refunds. Ada handles the rest, if you ask.", "ben"),
        ("Ada handles rent.\n\nBen", "ben"),
        ("Ada handles rent. So it goes to Ben.", "ben"),
        ("Ada? The answer is Ben.", "ben"),
        ('{"answer": "Ben"}', "ben"),
        ("It is not Ada but Ben.", "ben"),
        ("Ben, not Ada.", "ben"),
        ("It is not Ben.", None),
        ("Ben or Ada", None),
        ("Ben\nAda", None),
        ("The total is 75. The order is 76. The invoice is 77.", None),
        ("Benjamin", None),
        ("1. The total is $1,250.00.", "1250"),
        ("Claim R-494 was for 75 dollars.", "75"),
        ("75 or 76", None),
    ],
)
def test_one_value_is_read_without_knowing_the_right_one(reply, value):
    assert stated_value(reply, f"{one_of(['Ada', 'Ben'])}|{NUMBER}") == value


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ('Done:\n```json\n{"Total": "$1,200.00", "po": "N/A", "ids": [7, "[P2]"]}\n```', "pass"),
        ('{"total": 1200.0, "ids": "P2, P7"} See [P2].', "pass"),
        ('{"total": 1200, "po": "PO-1", "ids": ["P2", "P7"]}', "fail"),
        ('{"total": "1200 or 1300", "po": null, "ids": ["P2", "P7"]}', "fail"),
        ('{"total": [1200], "po": null, "ids": ["P2", "P7"]}', "fail"),
        ("The total is 1200, from P2 and P7.", "format"),
        ("{}", "format"),
    ],
)
async def test_fields_are_compared_by_meaning(reply, outcome):
    question = FieldsQuestion("?", {"total": 1200, "po": None, "ids": ["P2", "P7"]})
    grade = await graded(question, reply)
    assert ("format" if grade.details.get("format_failure") else grade.outcome) == outcome


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ('Here is the new sentence:\n\n"Ada has a **red** cup."\n\nI changed one word.', True),
        ("I put it in <text> tags.\n<text>\nAda has a red cup\n</text>", True),
        ("Ada has a blue cup.", False),
        ("Ada has no red cup.", False),
        ("Ada has a red cup and a blue cup.", False),
    ],
)
async def test_a_rewrite_is_read_apart_from_what_surrounds_it(reply, passes):
    question = Rewrite("?", "Ada has a blue cup.", "Ada has a red cup.")
    assert (await graded(question, reply)).passed == passes


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Elmham won.\nOakham won.", "The text keeps every rule"),
        ("Oakham won.\nRedham won.", "The text keeps every rule"),
        ("Oakham won.\nRedham lost.", "The text has"),
        ("Elmham won.\nRedham won.", "The text keeps no sentence that names Bolt."),
        ("Elmham won.\nOakham won.\nRedham won.", "The text names 3 towns"),
    ],
)
async def test_any_few_sentences_that_name_every_client_pass(reply, reason):
    def styled(towns):
        return "\n".join(f"{town} won." for town in towns)

    clients = {"Elmham": ["Apex"], "Oakham": ["Bolt"], "Redham": ["Apex"]}
    grade = await graded(Digest("?", "", styled(["Elmham", "Oakham"]), clients, 2, styled), reply)
    assert grade.reason.startswith(reason)
    assert grade.passed == ("every" in reason)
