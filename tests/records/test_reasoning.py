import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplebench.records.reasoning import split_reasoning


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("plain", "", "plain"),
        ("<think>a</think>b", "a", "b"),
        ("x<think>a</think>y<think>b</think>z", "a\nb", "xyz"),
        ("a</think>b", "a", "b"),
        ("b<think>never closed", "never closed", "b"),
        ("<think>a</think>draft</think>b", "a\ndraft", "b"),
    ],
)
def test_reasoning_is_split_from_the_answer(text, reasoning, answer):
    assert split_reasoning(text) == (reasoning, answer)


@given(st.lists(st.sampled_from(["<think>", "</think>", "a", "b"])))
def test_no_word_is_lost_and_no_tag_is_graded(parts):
    reasoning, answer = split_reasoning("".join(parts))
    assert "think>" not in answer
    assert (reasoning + answer).count("b") == parts.count("b")
