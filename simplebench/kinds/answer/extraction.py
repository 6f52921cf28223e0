"""Finds the answer in a reply. It never sees the expected value."""

import re
from typing import Literal, NamedTuple

from simplebench.kinds.answer.statements import (
    HasForm,
    closing_letter,
    stated_value,
    takes_back,
    without_explanation,
)
from simplebench.records.markup import (
    PAIRS,
    last_box,
    without_flourishes,
    without_latex_wrappers,
)

Source = Literal["marker", "box", "sentence", "last line"]

# A model that replies in the question's language often translates the marker too.
_ANSWER_WORDS = (
    "answer|(?:end)?antwort|antwoord|r[ée]ponse|respuesta|resposta|risposta|răspuns|svar|vastaus"
    "|válasz|odpowiedź|odpověď|odgovor|ответ|відповідь|отговор|απάντηση|cevap|yan[ıi]t|jawaban"
    "|jawapan|jawab|sagot|jibu|đáp án|trả lời|الإجابة|الجواب|إجابة|جواب|پاسخ|ה?תשובה|उत्तर|উত্তর"
    "|odpoveď|atsakymas|atbilde|vastus|адказ|जवाब|பதில்|జవాబు"
)
_UNSPACED_ANSWER_WORDS = "答案|答え|回答|解答|正解|答|정답|답변|답|คำตอบ"
_FINAL = "finale?|correct[ae]|corret+a|definitiva|akhir|النهائية|النهائي"
_MARKER = re.compile(
    rf"(?:(?<![a-z0-9À-ӿ])(?:{_ANSWER_WORDS})(?: (?:{_FINAL}))?|{_UNSPACED_ANSWER_WORDS})"
    r"(?P<closed>[*_`]{0,3})\s?[:：]|【答案】[:：]?",
    re.IGNORECASE,
)
# These labels often head the working too, so they count only if nothing else gives an answer.
_RESULT_WORDS = (
    "solution|r[ée]sulta(?:a?t|do)|result|lösung|(?:end)?ergebnis|soluci[óo]n|solução|soluzione"
    "|risultato|oplossing|lösning|løsning|rozwiązanie|wynik|řešení|výsledek|решение|результат"
    "|sonuç|çözüm|hasil|kết quả|الحل|النتيجة|(?:最终|最終)?(?:结果|結果)|결과"
)
_RESULT_LABEL = re.compile(
    rf"(?:(?:the|die|das|de|het|la|le|el|il|a|o) )?(?:final |correct |richtige )?"
    rf"(?:{_RESULT_WORDS})(?: (?:{_FINAL}))?(?P<closed>[*_`]{{0,3}})"
    r"(?:\s?[:：]| (?:is|ist|lautet|est|es|è|é)\b:?)",
    re.IGNORECASE,
)
# A mark that opens before the marker, as in "**Final answer: 5**".
_OPENER = re.compile(
    r"(\*{1,3}|_{1,3}|`{1,3}|[\"“]|\${1,2} ?|\\[(\[] ?)(?:[^\W\d_]++ ){0,4}[^\W\d_]{0,4}$"
)
_PLACEHOLDER = re.compile(r'"answer: <value>"|</?(?:value|answer)>', re.IGNORECASE)
# Fences, rules and the delimiters of display maths hold no answer.
_LAYOUT = re.compile(r"(?:```|~~~)[\w+-]*|\$\$|\\[\[\]]|-{3,}|\*{2,}|_{3,}|={3,}|")
_LINE_PREFIX = re.compile(r"^(?:#{1,6}|[-*•>]) +")
_OPTION_LABEL = re.compile(r"[*(]{0,3}[A-Z](?:[).]|\**$)")
_LINE_BREAK = re.compile(r"\r\n?|\n")
# How far from its end a reply is searched for a sentence that states the answer.
MAX_LINES_OF_EXPLANATION = 40


class Answer(NamedTuple):
    text: str
    source: Source
    # The marker's whole value or the last line, where `text` was read from a sentence.
    written: str = ""


def final_answer(reply: str, has_form: HasForm = bool) -> Answer | None:
    """Reads the last marker that has a value, the last box, a sentence or the last line."""
    lines: list[str] = []  # from the last to the first
    for written in reversed(_LINE_BREAK.split(reply)):
        line = without_latex_wrappers(_PLACEHOLDER.sub("", written)).strip()
        if _LAYOUT.fullmatch(line):
            continue
        markers = list(_MARKER.finditer(line))
        if not markers:
            lines.append(_LINE_PREFIX.sub("", line))
        elif value := _value_after(markers[-1]) or (lines and lines[-1]):
            stated = None if has_form(value) else stated_value(value, has_form)
            return Answer(stated or without_explanation(value, has_form), "marker", value)
    box = without_latex_wrappers(last_box(reply) or "").strip()
    if not (box and has_form(box)) and (stated := _last_statement(lines, has_form)):
        return Answer(stated, "sentence", lines[0])
    if box:
        return Answer(box, "box")
    if not lines:
        return None
    if not has_form(lines[0]) and (option := _lone_option(lines, has_form)):
        return Answer(option, "sentence", lines[0])
    if result := _labelled_result(lines, has_form):
        return Answer(result, "sentence", lines[0])
    return Answer(lines[0], "last line")


def _last_statement(lines: list[str], has_form: HasForm) -> str | None:
    """The last stated answer, unless a later line could be another answer or withdraws it."""
    for index, line in enumerate(lines[:MAX_LINES_OF_EXPLANATION]):
        if value := stated_value(line, has_form):
            return value if has_form(value) or not has_form(line) else None
        # The line above may be "The answer is:", which makes this line its value.
        if lines[index + 1 :] and stated_value(lines[index + 1], has_form) == "":
            return line
        if has_form(line) or takes_back(line):
            break
    return None


def _labelled_result(lines: list[str], has_form: HasForm) -> str | None:
    """Read a line such as "Solution: Lima", unless a later one could be another answer."""
    for index, line in enumerate(lines[:MAX_LINES_OF_EXPLANATION]):
        label = _RESULT_LABEL.search(line, 0, 80)
        if label and not any(map(str.isalnum, line[: label.start()])):
            value = without_explanation(_value_after(label), has_form)
            # A long value with more lines below it is the start of the working.
            is_answer = has_form(value) and (index == 0 or len(value.split()) <= 3)
            return value if is_answer else None
        if has_form(line) or takes_back(line):
            break
    return None


def _lone_option(lines: list[str], has_form: HasForm) -> str | None:
    """A lettered option that ends the reply, or opens it and is followed only by its reasons."""
    if (letter := closing_letter(lines[0])) and has_form(letter):
        return letter
    *later, first = lines
    if not (_OPTION_LABEL.match(first) and has_form(first)):
        return None
    is_open = any(_OPTION_LABEL.match(line) or takes_back(line) for line in later)
    return None if is_open else first


def _value_after(marker: re.Match[str]) -> str:
    """Return the rest of the marker's line, without closing emphasis that opened before it."""
    line, start = marker.string, marker.start()
    value = line[marker.end() :].strip()
    opener = None if marker["closed"] else _OPENER.search(line[max(0, start - 60) : start])
    if opener:
        mark = opener[1].strip()
        closer = PAIRS.get(mark, mark)
        endings = (closer, f"{closer}.", f"{closer}。")
        if value.startswith(closer):
            value = value.removeprefix(closer)
        elif value.endswith(endings) or without_flourishes(value).endswith(endings):
            value = value[: value.rindex(closer)]
    value = value.strip()
    return "" if _LAYOUT.fullmatch(value) and not value.strip("`$*\\[") else value
