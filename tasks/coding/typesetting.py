"""A typesetter for plain text."""

TAB_WIDTH = n(3, 12)  #: the distance between tab stops
PAGE_LINES = n(3, 9)  #: the number of lines on a page
DOT_COUNT = n(2, 5)  #: the number of dots that end a shortened text
WORDS_A_MINUTE = n(12, 30) * 10  #: the reading speed in words a minute
PICTURE_SECONDS = n(5, 25)  #: the seconds that a reader spends on a picture
WIDEST = n(60, 120)

#: module strings textbits glyphs :: Small operations on one line of text.

def shorten_text(text: str, width: int) -> str:
    """Return `text` if it fits in `width`; else cut it so that, with DOT_COUNT dots added, it just fits."""
    if len(text) <= width:  #: boundary <= → < | - 1 <=
        return text
    return text[: width - DOT_COUNT] + "." * DOT_COUNT  #: logic width - DOT_COUNT → width  #: boundary text[: → text[1 :
#: names clip_text cut_to_width
#: cases [letters(a := n(6, 14)), a], [letters((a := n(6, 14)) + 1), a], [letters(n(15, 20)), n(6, 9)], [letters(2), 6], ["", WIDEST]
#: rejects `width` is below 6 or above WIDEST :: [letters(9), 5], [letters(4), WIDEST + 1], [letters(3), 0]

def centre_text(text: str, width: int) -> str:
    """Centre `text` in `width` with spaces; an odd space goes on the right. Longer text stays."""
    spare = max(0, width - len(text))  #: boundary max(0, → max(1,
    return " " * (spare // 2) + text + " " * (spare - spare // 2)  #: boundary (spare - spare // 2) → (spare // 2)  #: logic + text + → + text.title() +
#: names pad_both_sides put_in_middle
#: cases [letters(3), n(2, 6) * 2], [letters(4), n(3, 6) * 2], [letters(a := n(1, 8)), a], [letters(9), n(1, 8)], ["", 1]
#: rejects `width` is zero or negative :: [letters(3), 0], [letters(2), -n(1, 9)]

def next_tab_stop(column: int) -> int:
    """Return the first tab stop after `column`. Tab stops are the multiples of TAB_WIDTH."""
    return (column // TAB_WIDTH + 1) * TAB_WIDTH  #: boundary column // → (column - 1) // | (column + 1) //  #: logic (column // TAB_WIDTH + 1) * → column +
#: names tab_target following_stop
#: cases [TAB_WIDTH * n(1, 9)], [TAB_WIDTH * n(1, 5) - 1], [TAB_WIDTH * n(6, 12) - 1], [TAB_WIDTH * n(0, 9) + 1], [0]
#: rejects `column` is negative :: [-1], [-n(2, 60)]
#: command

def joined_length(words: list) -> int:
    """Return the length of the words with one space between neighbours; 0 for no words."""
    return max(0, sum(map(len, words)) + len(words) - 1)  #: boundary len(words) - 1 → len(words) | len(words) - 2  #: logic sum(map(len, words)) → len(set("".join(words)))
#: names line_length width_of_words
#: cases [words(n(2, 6))], [words(1)], [[]], [[letters(n(9, 12)), letters(2)]]
#: rejects any item of `words` is empty :: [[*words(2), ""]], [["", *words(1)]]

#: module lines wrapping paragraphs :: Breaking text into lines.

def expand_tabs(line: str) -> str:
    """Replace each tab with spaces up to the next tab stop. The first column is 0."""
    result = ""
    for char in line:
        result = result.ljust(next_tab_stop(len(result))) if char == "\t" else result + char  #: logic next_tab_stop(len(result)) → len(result) + next_tab_stop(0)  #: boundary (len(result)) → (len(result) + 1)
    return result
#: names untab_line tabs_to_spaces
#: cases [letters(TAB_WIDTH - 1) + "\tx"], [letters(TAB_WIDTH) + "\t" + letters(1) + "\ty"], ["\t\t" + letters(2)], [letters(4)], [""]
#: rejects `line` contains a newline :: [letters(3) + "\n"], ["a\n" + letters(2)]

def wrap_words(text: str, width: int) -> list:
    """Split `text` at whitespace and wrap it: return lines, each a list of words. A line takes
    as many words as fit in `width` with single spaces. A longer word stands alone, uncut."""
    lines = []
    for word in text.split():  #: logic text.split() → text.strip().split(" ", 4)
        if lines and joined_length(lines[-1] + [word]) <= width:  #: boundary <= → < | - 1 <=  #: logic lines[-1] + [word] → lines[-1]
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines
#: names break_lines fold_text
#: cases [f"{letters(a := n(2, 6))} {letters(3)} on", a + 4], [f"{letters(a := n(2, 6))}  {letters(3)}", a + 3], [" ".join(words(9)), n(8, 16)], [f"a {letters(9)} b", n(1, 5)], ["", 1]
#: rejects `width` is zero or negative :: [letters(3), 0], [letters(5), -n(1, 9)]

def justify_line(words: list, width: int) -> str:
    """Justify one or more words that fit in `width`: spread spaces between them to fill it, as
    evenly as possible, with the wider gaps on the left. A single word is returned as it is."""
    gaps = len(words) - 1
    if gaps == 0:  #: boundary == 0 → <= 1
        return words[0]
    each, extra = divmod(width - joined_length(words), gaps)  #: logic joined_length(words) → len("".join(words))
    line = ""
    for index, word in enumerate(words[:-1]):
        line += word + " " * (1 + each + (index < extra))  #: boundary index < extra → index <= extra | index + 1 < extra  #: logic index < extra → gaps - index <= extra
    return line + words[-1]
#: names spread_words stretch_line
#: cases [[letters(2), letters(3), letters(1), "z"], 10 + 3 * n(0, 3) + n(1, 2)], [words(2), n(15, 20)], [words(1), n(8, 12)], [[letters(2), "x", "y"], 6]
#: rejects `words` is empty :: [[], n(1, 20)], [[], n(21, 60)]

#: module pages paging sheets :: Pages, and the time that they take to read.

def page_of_line(line: int) -> int:
    """Return the page on which a line falls. A page has PAGE_LINES lines; both count from 1."""
    return (line - 1) // PAGE_LINES + 1  #: boundary (line - 1) → line | (line - 2)  #: logic // → %
#: names page_number page_holding
#: cases [PAGE_LINES * n(1, 9)], [PAGE_LINES * n(10, 30)], [PAGE_LINES * n(2, 20) + 1], [n(2, 300)], [1]
#: rejects `line` is zero or negative :: [0], [-1], [-n(2, 60)]
#: command

def reading_seconds(count: int, pictures: int) -> int:
    """Return the reading time of `count` words at WORDS_A_MINUTE a minute, rounded up to a whole
    second, plus PICTURE_SECONDS seconds for each picture."""
    return (count * 60 + WORDS_A_MINUTE - 1) // WORDS_A_MINUTE + pictures * PICTURE_SECONDS  #: boundary WORDS_A_MINUTE - 1 → WORDS_A_MINUTE  #: logic + pictures → - pictures
#: names time_to_read reading_time
#: cases [WORDS_A_MINUTE * n(1, 9), n(1, 5)], [WORDS_A_MINUTE * n(1, 9) + 1, 0], [n(50, 2000), n(1, 5)], [0, 0]
#: rejects `pictures` is negative :: [n(1, 900), -1], [n(1, 900), -n(2, 9)]
#: command

#: module layout document compose :: Whole documents.

def set_paragraph(text: str, width: int) -> list:
    """Return the lines of a set paragraph: `text` is wrapped and each line justified, except
    the last, whose words are joined by single spaces. Text without words has no lines."""
    lines = wrap_words(text, width)
    body = [justify_line(line, width) for line in lines[:-1]]  #: boundary lines[:-1] → lines[1:-1] | lines[:-2]  #: logic (line, width) → (line, joined_length(line))
    return body + [" ".join(line) for line in lines[-1:]]
#: names block_text lay_out_text
#: cases [" ".join(words(10)), n(12, 18)], [" ".join(words(7)), n(9, 11)], [" ".join(words(2)), 30], [" ", 9]

def contents_page(chapters: list, width: int) -> list:
    """Chapters are [title, line count] and follow each other without a break, from line 1.
    For each, return [heading, page of its first line, reading time]. The heading is the title
    with tabs expanded, then shortened, then centred in `width`. The time is that of
    10 words for each line, and one picture."""
    entries = []
    line = 1  #: boundary 1 → 0 | 2
    for title, count in chapters:
        heading = centre_text(shorten_text(expand_tabs(title), width), width)  #: logic shorten_text(expand_tabs(title), width) → expand_tabs(shorten_text(title, width))
        entries.append([heading, page_of_line(line), reading_seconds(count * 10, 1)])  #: logic count * 10, 1 → 1, count * 10
        line += count  #: logic += → =
    return entries
#: names list_contents chapter_index
#: cases [[[letters(3), PAGE_LINES - 1], [letters(12), 1], ["a\tb\t" + letters(3), n(10, 30)], ["end", 2]], n(6, 8)], [[[letters(4), n(1, 40)]], n(9, 14)], [[], 6], [[], WIDEST]
#: rejects `width` is below 6 or above WIDEST :: [[], 5], [[], WIDEST + 1], [[[letters(3), 4]], 2]
