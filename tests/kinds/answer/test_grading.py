import asyncio
import json

import pytest

from simplebench.kinds.answer import matching
from simplebench.kinds.answer.matching import default_match
from simplebench.kinds.answer.play import check, play
from simplebench.records.items import AnswerItem
from simplebench.records.messages import Message
from tests.support import needs
from tests.support.scripted import grade_of, scripted_exchange

METALS = ["Copper", "Mercury", "Iron", "Zinc"]


def item(match, expected, choices=()):
    return AnswerItem(prompt="Which?", match=match, expected=expected, choices=list(choices))


def passes(match, expected, reply, choices=()):
    asked = item(match, expected, choices)
    check(asked)
    return grade_of(asked, [reply]).passed


def test_reference_cases():
    lines = needs.shared("cases/answers.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    outcomes = {}
    for case in cases:
        reply = Message(role="assistant", content=case["response"], finish=case["finish"])
        asked = item(case["match"], case["expected"], case.get("choices", ()))
        outcomes[case["id"]] = grade_of(asked, [reply]).outcome
    assert cases
    assert outcomes == {case["id"]: case["outcome"] for case in cases}


@pytest.mark.parametrize(
    "reply",
    [
        "First 3 steps.\r\nANSWER: {}\r\n\r\nDone in 2 ways.",
        "### Final Answer: {}",
        "### ✅ **Final Answer:**\n\n$$\n\\boxed{{{}}}\n$$\nChecked 2 times.",
        "**Answer**: *{}*",
        "**ANSWER:** **{}**.",
        "**The final answer: {}**.",
        "__ANSWER: {}__",
        "* ANSWER: {}",
        "`ANSWER: {}`",
        "ANSWER：{}",
        "```\nANSWER: {}\n```",
        "ANSWER:\n```text\n{}\n```",
        "ANSWER:\n- {}",
        "ANSWER: $\\boxed{{\\text{{{}}}}}$",
        "ANSWER: \\( \\mathbf{{{}}} \\)",
        "\\[ \\text{{ANSWER: }} {} \\]",
        "$$\\boxed{{\\text{{ANSWER: {}}}}}$$",
        "ANSWER: <{}>",
        "ANSWER: <value>{}</value>",
        "ANSWER: <value>\n{}",
        "ANSWER: {}\nANSWER: <value>",
        "{}\nANSWER: <value>",
        'ANSWER: {}\nI ended with the line "ANSWER: <value>".',
        "“ANSWER: {}”",
        "ANSWER: ANSWER: {}",
        "ANSWER: “{}”",
        "Thus:\n```\n{}\n```\n---",
        "\\boxed{{{}}} and an unclosed \\boxed{{7",
        "**Réponse finale\u00a0: {}**",
        "Итого.\nОтвет: {}",
        "**最终答案：{}**。",
        "所以ANSWER：{}。",
        "【答案】{}",
        "Respuesta: {}\nEso es todo.",
        "The correct answer is **{}**.",
        "**The answer is {}.**\n\nThis answer is based on the table above.",
        "After 3 steps, the answer is: {}",
        "The answer is:\n\n**{}**\n\nLet me know if that helps.",
        "So {} is the correct answer.",
        "The answer is {}. It follows from the table.",
        "The answer is {}, because nothing else fits.",
        "Final answer: The final answer is ${}$. I hope it is correct.",
        "The answer is unclear at first.\n{}",
        "Die richtige Antwort lautet {}.",
        "所以答案是{}。",
        "正解は{}です。",
        "정답은 {}입니다.",
        "[{}]",
        "ANSWER: [{}]",
        "ANSWER: **[[{}]]**.",
        "ANSWER: ({})",
        "<b>{}</b>",
        "ANSWER: <strong><em>{}</em></strong>.",
        "<b>Answer:</b> {}",
        '<p>It takes 3 steps.</p><h2 class="x1">ANSWER: {}</h2>',
        "It takes 3 steps.<br>ANSWER: <code>{}</code><br/>",
        "Lösung: {}",
        "**Lösung: {}**\nDas steht in der Tabelle.",
        "Die Lösung ist {}.",
        "**Résultat final :** {}",
        "Solución: {}",
        "Результат: {}",
        "结果：{}。",
        "Solution: We add 3 and 4.\nThe answer is {}.",
        "Solution: 3 + 4\n{}",
        "ANSWER: {}\nResult: 7 checks passed",
    ],
)
@pytest.mark.parametrize(
    ("match", "right", "wrong", "choices"),
    [("number", "-41", "41", ()), ("text", "New York", "York", ()), ("choice", "B", "C", METALS)],
)
def test_the_forms_that_models_write(reply, match, right, wrong, choices):
    assert passes(match, right, reply.format(right), choices)
    assert not passes(match, right, reply.format(wrong), choices)


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is not {0}.",
        "The answer is {0} or {1}.",
        "The answer is {1} or the answer is {0}.",
        "The answer is {0}. Or it could be {1}.",
        "The answer is {0}. Wait, I have to choose {1} here.",
        "The answer is {0}.\nActually, I have to choose {1} here.",
        "The answer is {0}.\n{1}",
        "The answer is {0}.\nThe answer is {1}.",
        "The answer is {0}.\nANSWER: {1}",
        "If the answer is {0}, then {1} makes no sense.",
        "A common wrong answer is {0}.\nI cannot tell.",
        "I don't think the answer is {0}.\nI cannot tell.",
        "Neither {1} nor {0} is the correct answer.",
        "Antwort: {0}\nAntwort: {1}",
        "Lösung: {0}\nLösung: {1}",
        "Lösung: {0} oder {1}",
        "Solution: not {0}",
        "Solution: {0}\nWait, that is wrong.",
        "Wrong solution: {0}\nI cannot tell.",
        "Solution: We begin with {0} and go on\nI cannot tell.",
        "ANSWER: [{0}] or [{1}]",
        "ANSWER: [{0}, {1}]",
        "ANSWER: <b>{0}</b> or <b>{1}</b>",
        "ANSWER: <s>{0}</s> {1}",
    ],
)
@pytest.mark.parametrize(
    ("match", "right", "other", "choices"),
    [("number", "41", "14", ()), ("text", "Oslo", "Bergen", ()), ("choice", "B", "C", METALS)],
)
def test_an_answer_that_is_hedged_or_withdrawn_fails(reply, match, right, other, choices):
    assert not passes(match, right, reply.format(right, other), choices)


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("１，２５０．５", "1250.5"), ("温度是-5度", "-5"), ("负5", "-5"), ("7万", "70000"),
        ("٣٫٥", "3.5"), ("१,२५०", "1250"),
        ("1{,}000", "1000"), ("1\\,000\\,000", "1000000"), ("10,\\!000", "10000"),
        ("1\u202f250", "1250"), ("1,00,000", "100000"), ("\\$1,250.50", "1250.5"),
        ("-$5", "-5"), ("$-5", "-5"), ("–5 °C", "-5"), ("- 5", "-5"), ("minus 5", "-5"),
        ("+5", "5"), (".5", "1/2"), ("Rs.500", "500"), ("007", "7"), ("４２", "42"),
        ("12 m²", "12"), ("12 cm^3", "12"), ("12 m2", "12"), ("9.8 m s^{-2}", "9.8"),
        ("12\\ \\text{m}^2", "12"), ("60 km/h", "60"), ("45^\\circ", "45"), ("35\\%", "35"),
        ("a 10-year wait", "10"), ("1.5e3", "1500"), ("2E-2", "0.02"), ("3 × 10⁸", "300000000"),
        ("6.02 \\times 10^{23}", "602" + "0" * 21), ("\\dfrac{3}{4}", "0.75"), ("\\frac12", "0.5"),
        ("-\\frac{1}{2}", "-0.5"), ("x = -\\frac{1}{2}", "-0.5"), ("\\frac{-1}{2}", "-0.5"),
        ("2\\frac{1}{2}", "2.5"), ("-2 1/2", "-2.5"), ("2½", "2.5"), ("1/2 (0.5)", "0.5"),
        ("2.5 million", "2500000"), ("2.5 million", "2.5"), ("2 + 3 = 10 / 2 = 5", "5"),
        ("42 (6 × 7 = 42)", "42"), ("72 = the total", "72"), ("9" * 900, "9" * 900),
    ],
)  # fmt: skip
def test_numbers_are_read_exactly(answer, value):
    assert passes("number", value, f"ANSWER: {answer}")
    assert not passes("number", "123456", f"ANSWER: {answer}")


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("x = 21 or x = 22", "22"), ("x = 21, y = 22", "22"), ("41 (6 × 7 = 42)", "42"),
        ("5 * 5", "5"), ("5 -5", "5"), ("2²", "2"), ("\\sqrt{2}", "2"), ("2π", "2"), ("8x9", "8"),
        ("3,5", "35"), ("0,750", "750"), ("1,2345", "12345"), ("1.2.3", "1.2"), ("10-12", "10"),
        ("1/0", "1"), ("1e999999999", "1"), ("3 <= 4", "4"), ("\\frac{x}{2}", "2"),
        ("9" * 5000, "9"), ("seven", "7"), ("<value>", "0"),
    ],
)  # fmt: skip
def test_what_is_not_one_number_fails(answer, value):
    assert not passes("number", value, f"ANSWER: {answer}")


@pytest.mark.parametrize(
    ("expected", "answer", "right"),
    [
        ("__init__", "`__init__`", True), ("__init__", "init", False), ("_id", "id", False),
        ("A*", "A", False), ("A*", "**A***", True), ("*", "*", True), ("<div>", "div", False),
        ("U.S.", "u.s.", True), ("Straße", "STRASSE", True), ("café", "cafe\u0301", True),
        ("café", "cafe", False), ("O'Neill", "O’Neill", True), ("max_depth", "max\\_depth", True),
        ("007", "7", False), ("1.10", "1.1", False), ('"hi"', "hi", True), ("a b", "ab", False),
        ("comb, badge", "A comb, a **badge**.", True), ("comb, badge", "a badge, a comb", False),
        ("Nile", "the Nile", True), ("b", "a b", False), ("The Hague", "A Hague", False),
        ("Ada, Zoe", "Ada、Zoe。", True), ("f(x)", "ｆ（ｘ）", True), ("红楼", "《红楼》", True),
        ("Ja", "„Ja“", True), ("Stop it. Go home now.", "Stop it. Go home now.", True),
        ("$20.00", "$20", True), ("$20.00", "**20 dollars**.", True), ("$20.00", "20", True),
        ("$20.00", "€20", False), ("$20.00", "$200", False), ("$20.00", "20%", False),
        ("$1,250.50", "\\$1250.5", True), ("($5.00)", "-$5", True), ("-$5.00", "$5", False),
        ("50.00%", "50%", True), ("50.00%", "50\\%", True), ("50.00%", "0.5%", False),
        ("20.00 €", "EUR 20", True), ("$20.00", "$20 or $30", False),
        ("Lima", "Lima！", True), ("Lima", "✅ **¡Lima!** 🎉", True), ("दिल्ली", "दिल्ली।", True),
        ("Lima", "Lima ❌", False), ("Lima", "Lima?", False), ("Yahoo!", "Yahoo", False),
        ("Yahoo!", "Yahoo!", True), ("n", "n!", False), ("✅", "✅", True), ("✅", "🎉", False),
        ("Ada, Zoe", "Ada; Zoe", True), ("Ada, Zoe", "Ada；Zoe。", True),
        ("Ada, Zoe", "Zoe; Ada", False), ("f(a, b)", "f(a; b)", False), ("a; b", "a; b", True),
        ("[1, 2]", "1, 2", False), ("[1]", "[[1]]", False), ("(0, 1)", "[0, 1]", False),
        ("$5.00", "($5.00)", False), ("Ada, Zoe", "[Ada], [Zoe]", True), ("Lima", "{Lima}", True),
        ("<b>x</b>", "<b>x</b>", True), ("<b>x</b>", "<i>x</i>", False), ("<b>x</b>", "x", False),
        ("Lima", "<del>Lima</del>", False),
        (["Oslo", "Christiania"], "christiania", True), (["Oslo", "Christiania"], "Bergen", False),
    ],
)  # fmt: skip
def test_text(expected, answer, right):
    assert passes("text", expected, f"ANSWER: {answer}") is right


@pytest.mark.parametrize("expected", ["B", "b", "Mercury", "B) Mercury", ["B", "Zinc"]])
def test_choice(expected):
    for answer in (
        "b", "[B]", "Option B", "B. Mercury", "(B) mercury.", "B - Mercury", "B: Mercury",
        "B (Mercury)", "**B)** Mercury", "B) **Mercury**", "Mercury (B)", "B Mercury",
        "Ｂ", "（B）", "B．Mercury", "Mercury（B）", "选项B", "B, because it is a liquid",
        "B) Mercury. It is a liquid.", "Option B is correct.", "I would choose B.",
    ):  # fmt: skip
        assert passes("choice", expected, f"ANSWER: {answer}", METALS), answer
    for answer in (
        "A", "E", "B, C", "BC", "Iron (B)", "A) Mercury", "not B", "B) Mercury or Iron", "B. Iron",
        "B、C", "A is correct. B is correct.", "Option B is incorrect.",
    ):  # fmt: skip
        assert not passes("choice", expected, f"ANSWER: {answer}", METALS), answer


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("Correct option: B", True),
        ("Answer - B", True),
        ("**Answer**\n\n**B**\n\nIt is a liquid.", True),
        ("**B) Mercury**\n\nIt is a liquid.", True),
        ("The liquid one is **B) Mercury**.", True),
        ("Option B (Mercury) is correct.", True),
        ("The answer is B (Mercury), the only liquid.", True),
        ("The answer is **B**.\n- A) Copper is shiny, but solid.", True),
        ("La respuesta correcta es la B.", True),
        ("故选：B。", True),
        ("B) Mercury\nThis is toxic.\nC) Iron\nThis rusts.", False),
        ("B) Mercury\nThis is toxic. So it's Iron.", False),
        ("Option B is correct only if it is warm.", False),
        ("The answer is B.\nSo the final choice: C", False),
        ("The answer is B.\nOn a closer look, Iron fits better.", False),
        ("It is not true that the answer is B.", False),
        ("Many people think the answer is B.", False),
        ("I doubt that it is B.", False),
    ],
)
def test_an_option_named_without_the_marker(reply, right):
    assert passes("choice", "B", reply, METALS) is right


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("B ✅", True), ("ANSWER: B!", True), ("**ANSWER: B** ✔️", True), ("A ❌\nB ✅", True),
        ("The correct answer is **B) Mercury** ✅", True), ("B ❌", False), ("B ✅ C ✅", False),
    ],
)  # fmt: skip
def test_a_tick_or_an_exclamation_mark_does_not_hide_an_option(reply, right):
    assert passes("choice", "B", reply, METALS) is right


@pytest.mark.parametrize("reply", ["[{}]", "<b>{}</b>", "Lösung: {}", "<p>Answer: {}</p>"])
def test_a_column_of_answers_is_read_in_the_same_forms(reply):
    assert passes("fields", "Lima", reply.format("Lima"))
    assert not passes("fields", "Lima", reply.format("Lima or Cusco"))


def test_a_label_that_is_part_of_the_expected_text_still_matches():
    assert passes("text", "Result: ok", "Result: ok")


def test_options_that_look_alike():
    assert not passes("choice", "A", "ANSWER: hello!", ["Hello", "Hello!"])
    assert not passes("choice", "Co", "ANSWER: CO", ["CO", "Co"])
    assert passes("choice", "A) C", "ANSWER: A", ["C", "Go", "Rust"])
    assert not passes("choice", "A) C", "ANSWER: C", ["C", "Go", "Rust"])
    assert passes("choice", "O", "ANSWER: O", ["A", "B", "AB", "O"])


@pytest.mark.parametrize(
    ("match", "expected", "reply", "right"),
    [
        ("contains", "new york", "It is New\nYork.\nEnjoy!", True),
        ("contains", ["Oslo", "Bergen"], "Bergen, I think", True),
        ("contains", "Oslo", "<think>Oslo</think>Bergen", False),
        ("regex", r"^\d{3}-\d{2}$", "123-45\n", True),
        ("contains", "$20.00", "It costs $20.", True),
        ("contains", "$20", "It costs 20.00 dollars, or €18.", True),
        ("contains", "50.00%", "Between 40-50%", True),
        ("contains", "$20", "It costs $200, or $20.50", False),
        ("contains", "$20.00", "20 of them cost €20, a change of -$20", False),
        ("contains", "5%", "15% or 0.5%", False),
        ("regex", r"Oslo", "oslo", False),
        ("regex", r".*", "", False),
        ("json", '{"a": 1, "b": [null]}', '{"b": [null], "a": 1.0}', True),
        ("json", '{"a": 1}', 'Here [is] it:\n```json\n{"a": 1}\n```\nSee [1].', True),
        ("json", '{"a": 1}', 'Not {"a": 2} but {this}: {"a": 1}.', True),
        ("json", '{"a": 1}', '{"a": true}', False),
        ("json", '{"a": 1}', '{"a": "1"}', False),
        ("json", '{"a": 1}', '{"a": 1, "b": 2}', False),
        ("json", '{"a": 1}', '{"wrapped": {"a": 1}', False),
        ("json", "[1, 2]", "[2, 1]", False),
        ("json", "0.1", "0.10000000000000001", False),
        ("json", "true", "ANSWER: true", True),
        ("json", "[1]", "[1e99999999999999999999999]", False),
    ],
)
def test_matches_on_the_whole_reply(match, expected, reply, right):
    assert passes(match, expected, reply) is right


def test_a_pattern_that_never_ends_is_the_graders_fault(monkeypatch):
    monkeypatch.setattr(matching, "REGEX_SECONDS", 0.05)
    with pytest.raises(RuntimeError, match="Simplify"):
        passes("regex", r"^(a|aa)+$", "a" * 200 + "b")


def prompt_of(asked):
    exchange = scripted_exchange([])
    asyncio.run(play(asked, exchange))
    return exchange.messages[0].content


def test_prompts():
    choice = prompt_of(item("choice", "B", METALS))
    assert choice.startswith("Which?\n\nA) Copper\nB) Mercury\nC) Iron\nD) Zinc\n\n")
    for prompt in (choice, prompt_of(item("text", "x")), prompt_of(item("number", "1"))):
        assert 'must end with the line "ANSWER: <value>"' in prompt.splitlines()[-1]
    assert {prompt_of(item(match, "1")) for match in ("contains", "regex", "json")} == {"Which?"}


def test_a_grade_says_what_was_read_and_why():
    grade = grade_of(item("number", "5"), ["Well.\nIt is 4 or 5"])
    assert (grade.expected, grade.extracted) == ("5", "It is 4 or 5")
    assert grade.details == {"source": "last line"}
    assert "more than one number" in grade.reason
    assert "no ANSWER line" in grade.reason
    assert "$.a[1] is 3, wanted 2" in (
        grade_of(item("json", '{"a": [1, 2]}'), ['{"a": [1, 3]}']).reason
    )


@pytest.mark.parametrize(
    ("match", "expected", "choices", "cause"),
    [
        ("text", " ", (), "empty"),
        ("text", [], (), "empty"),
        ("text", "a\nb", (), "several lines"),
        ("text", "Iron", METALS, "go with match 'choice'"),
        ("number", "3,5", (), "more than one number"),
        ("number", "many", (), "no number"),
        ("choice", "A", (), "2 to 26"),
        ("choice", "A", ["x", ""], "is empty"),
        ("choice", "E", METALS, "from A to D"),
        ("choice", "C", ["C", "Go", "Rust"], r"write 'C\) Rust' or 'A\) C'"),
        ("regex", "(", (), "not a regular expression"),
        ("json", "{a: 1}", (), "not valid JSON"),
    ],
)
def test_items_that_cannot_be_graded_are_refused(match, expected, choices, cause):
    with pytest.raises(ValueError, match=cause):
        check(item(match, expected, choices))


def test_default_match():
    for expected in ("0", "42", "-3.5", "0.5", "3,600", ["1", "2"]):
        assert default_match(expected, []) == "number"
    for expected in ("007", "no", "1.2.3", "1e5", "3,5", "12 kg", "1/2", ["1", "one"], []):
        assert default_match(expected, []) == "text"
    assert default_match("2", ["1", "2"]) == "choice"


def test_a_reason_names_each_right_answer_once():
    asked = item("text", ["Ada, Zoe", "Ada,Zoe", "Ada and Zoe", "nobody"])
    assert grade_of(asked, ["ANSWER: Ada"]).reason.endswith("is not 'Ada, Zoe' or 'nobody'.")
