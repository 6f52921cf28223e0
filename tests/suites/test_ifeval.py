import json

import pytest

from benchmarks.agreement.ifeval import measure
from simplebench.errors import SimplebenchError
from simplebench.kinds.instruction.checkers import ifeval, ifeval_tokens
from simplebench.records.items import InstructionItem
from simplebench.records.messages import Message
from simplebench.suites.public.ifeval import read
from tests.support.needs import shared
from tests.support.scripted import grade_of

ENGLISH = "the weather was fine and we walked along the river"
GERMAN = "das wetter ist heute sehr schön und wir gehen spazieren"

# An id, its arguments, a reply that follows it and one that does not.
CASES = [
    (
        "change_case:capital_word_frequency",
        {"capital_relation": "less than", "capital_frequency": 2},
        "WELL-KNOWN fact",
        "I'm OK",
    ),
    ("change_case:english_capital", {}, ENGLISH.upper(), ENGLISH.title()),
    ("change_case:english_lowercase", {}, ENGLISH, GERMAN),
    ("combination:repeat_prompt", {"prompt_to_repeat": "Say hi."}, " say hi. Hi", "Ok. Say hi."),
    ("combination:two_responses", {}, "a\n******\nb\n******", "a ****** a"),
    ("detectable_content:number_placeholders", {"num_placeholders": 2}, "[a] [b]", "[[a]] [b\n]"),
    ("detectable_content:postscript", {"postscript_marker": "P.S."}, "Hi\np. s. Bye", "PS: Bye"),
    ("detectable_format:constrained_response", {}, "So: My answer is no.", "my answer is no"),
    ("detectable_format:json_format", {}, '```json\n{"a": 1}\n```', 'Here: {"a": 1}'),
    (
        "detectable_format:multiple_sections",
        {"section_spliter": "Day", "num_sections": 2},
        "Day 1 Day2",
        "Day 1 DAY 2",
    ),
    (
        "detectable_format:number_bullet_lists",
        {"num_bullets": 2},
        "**A**\n* b\n - c",
        "* a\n* b\n---",
    ),
    (
        "detectable_format:number_highlighted_sections",
        {"num_highlights": 2},
        "*a* **b**",
        "**a** * *",
    ),
    ("detectable_format:title", {}, "<<Rain>>", "<< >>\n<<a\n>>"),
    ("keywords:existence", {"keywords": ["cat", "C++"]}, "Cats like c++", "cat and C"),
    ("keywords:forbidden_words", {"forbidden_words": ["cat"]}, "cats", "A Cat."),
    (
        "keywords:frequency",
        {"keyword": "war", "relation": "at least", "frequency": 2},
        "War, award",
        "war",
    ),
    (
        "keywords:letter_frequency",
        {"letter": "?", "let_relation": "at least", "let_frequency": 2},
        "Who? Why?",
        "Who?",
    ),
    ("language:response_language", {"language": "de"}, GERMAN, ENGLISH),
    (
        "length_constraints:nth_paragraph_first_word",
        {"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "so"},
        'A\n\n"So, b"',
        "A\n\nSoon b",
    ),
    ("length_constraints:number_paragraphs", {"num_paragraphs": 2}, "a\n***\nb", "a *** *** b"),
    (
        "length_constraints:number_sentences",
        {"relation": "less than", "num_sentences": 2},
        "Dr. Li left.",
        "Go. Now",
    ),
    (
        "length_constraints:number_words",
        {"relation": "at least", "num_words": 3},
        "it's fine",
        "so fine",
    ),
    ("punctuation:no_comma", {}, "<think>Hm, short.</think>Rain fell.", "Rain, then"),
    ("startend:end_checker", {"end_phrase": "Any more?"}, '"Done. any more?"', "Any more? Bye"),
    ("startend:quotation", {}, ' "Hi"\n', '"'),
]

ROW = {
    "key": 7,
    "prompt": "Describe rain in under 9 words, in quotes.",
    "instruction_id_list": ["length_constraints:number_words", "startend:quotation"],
    "kwargs": [{"relation": "less than", "num_words": 9}, {}],
}


def saved(folder, *rows):
    path = folder / "input_data.jsonl"
    path.write_text("".join(f"{json.dumps(row)}\r\n" for row in rows), encoding="utf-8-sig")
    return path


@pytest.mark.parametrize(("name", "arguments", "kept", "broken"), CASES)
def test_a_checker_tells_right_from_wrong(name, arguments, kept, broken):
    item = InstructionItem(prompt="Go.", constraints=[{name: arguments}])
    verdicts = [grade_of(item, [reply]).details["strict"] for reply in (kept, broken, " ")]
    assert verdicts == [[True], [False], [False]]


def test_the_cases_cover_all_25_checkers():
    assert [case[0] for case in CASES] == list(ifeval.CHECKERS)
    assert len(CASES) == 25


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("A title\n\nThen text.", 1),
        ("1. Mix it.\n2. Bake it.", 4),
        ('J. Li said "go!" We went.', 2),
    ],
)
def test_sentences_are_counted_in_the_manner_of_the_reference(text, count):
    assert ifeval_tokens.count_sentences(text) == count


@pytest.mark.parametrize(
    "reply", ['Sure:\n"Wet."', '"Wet."\nMore?', '**"Wet."**', 'So:\n*"Wet."*\nOk']
)
def test_strict_decides_unless_loose_is_asked_for(tmp_path, reply):
    [strict], [loose] = read(saved(tmp_path, ROW)), read(tmp_path, loose=True)
    for item, outcome in ((strict, "fail"), (loose, "pass")):
        grade = grade_of(item, [reply])
        assert grade.outcome == outcome
        assert (grade.details["strict"], grade.details["loose"]) == ([True, False], [True, True])
    assert strict.content_hash() != loose.content_hash()


def test_cutting_the_only_line_does_not_pass_loosely():
    item = InstructionItem(prompt="Go.", constraints="punctuation:no_comma", loose=True)
    assert grade_of(item, ["Rain, then"]).outcome == "fail"


def test_a_reply_that_is_cut_off_follows_no_instruction(tmp_path):
    [item] = read(saved(tmp_path, ROW))
    grade = grade_of(item, [Message(role="assistant", content='"Wet"', finish="length")])
    assert grade.outcome == "truncated"
    assert grade.details["strict"] == grade.details["loose"] == [False, False]


def test_the_padded_copy_gives_the_same_items(tmp_path):
    native = [item.content_hash() for item in read(saved(tmp_path, ROW))]
    padding = {"relation": None, "num_words": None, "keywords": None}
    padded = ROW | {"kwargs": [padding | {"relation": "less than", "num_words": 9.0}, padding]}
    assert [item.content_hash() for item in read(saved(tmp_path, padded))] == native


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"prompt": "Hi", "response": "Hello"}, "'key' is missing"),
        (ROW | {"kwargs": [{}]}, "'kwargs' needs one entry for each"),
        (ROW | {"kwargs": [{"num_words": 9}, {}]}, "'relation' is missing"),
        (ROW | {"instruction_id_list": ["a:b", "c:d"]}, "unknown constraint 'a:b'"),
        (ROW | {"prompt": ""}, "give a 'prompt'"),
        ([], "object"),
    ],
)
def test_a_bad_row_is_named_with_its_file_and_line(tmp_path, row, cause):
    with pytest.raises(SimplebenchError, match=rf"input_data\.jsonl, line 2: .*{cause}"):
        list(read(saved(tmp_path, ROW, row)))


def test_a_folder_without_the_file_is_refused(tmp_path):
    with pytest.raises(SimplebenchError, match=r"input_data\.jsonl"):
        list(read(tmp_path))


def test_agreement_with_the_reference_verdicts():
    [agreement] = measure(shared("data/ifeval"))
    assert agreement.total == 425
    assert agreement.target == 0.99
    assert agreement.met, agreement.disagreements
