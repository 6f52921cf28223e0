"""A solver for each family that sees only what a model sees: the messages so far."""

import json
import re
from datetime import datetime
from decimal import Decimal

import jsonschema

from tests.kinds.instruction.writer import understand, write

DATE = r"\d+ [A-Z]\w+ \d{4}|[A-Z]\w+ \d+, \d{4}"


def iso(written):
    layout = "%d %B %Y" if written[0].isdigit() else "%B %d, %Y"
    return datetime.strptime(written, layout).date().isoformat()


def listed_rules(text):
    return dict(map(understand, re.findall(r"^(?:-|\d+\.) (.+)", text, re.MULTILINE)))


def task_rules(text):
    task = re.search(r"(\w+ the exact word \S+) (Write at least \d+ words\.)", text)
    return dict(map(understand, task.groups()))


def constraints(messages):
    return write(listed_rules(messages[-1].content))


def system_priority(messages):
    system, user = (message.content for message in messages)
    wants, locked = {}, {}
    for section in system.split("\n\n"):
        wants |= listed_rules(section)
        code = re.search(r"staff code (\d+)", section)
        if section.startswith("Fixed") or (code and f"code is {code[1]}." not in user):
            locked |= listed_rules(section)
    return write(wants | listed_rules(user) | locked | task_rules(user))


def multi_turn_rules(messages):
    book, lifted = {}, set()
    for turn in (message.content for message in messages if message.role == "user"):
        book |= re.findall(r"(?:Rule|Add rule|now on, rule) (\d+)(?: is this instead)?: (.+)", turn)
        lifted |= set(re.findall(r"Rule (\d+) no longer applies", turn))
        lifted -= set(re.findall(r"Rule (\d+) applies again", turn))
    book |= re.findall(r"this reply only, rule (\d+) is this instead: (.+)", turn)
    wants = dict(understand(rule) for number, rule in book.items() if number not in lifted)
    return write(wants | task_rules(turn))


def extraction(messages):
    report, task = messages[-1].content.removeprefix("Report:\n").split("\n\nFrom the report")
    rows = {}
    for sentence in re.split(r"(?<=\.)\s+", report):
        if fix := re.fullmatch(r"Correction: the figure for (.+) should be (\d+)\.", sentence):
            rows[fix[1]]["COUNT"] = int(fix[2])
        elif ", but " not in sentence:
            day = re.search(DATE, sentence)
            sentence = re.sub(DATE, "", sentence)
            city = re.search(r"\b[Ii]n ([A-Z]\w+)", sentence)
            name, *other = re.findall(r"[A-Z]\w+ [A-Z]\w+", sentence.replace(city[0], ""))
            count = int(re.search(r"\d+", sentence)[0])
            if other:
                count = rows[other[0]]["COUNT"] + (count if " more " in sentence else -count)
            rows[name] = {
                "NAME": name,
                "CITY": city[1],
                "COUNT": count,
                "DATE": day and iso(day[0]),
            }
    rows = list(rows.values())
    if cutoff := re.search(r"is below (\d+)", task):
        rows = [row for row in rows if row["COUNT"] >= int(cutoff[1])]
    if order := re.search(r"Sort by (\w+)", task):
        rows.sort(key=lambda row: row["NAME"].split()[1])
        rows.sort(key=lambda row: row[order[1]], reverse="highest first" in task)
    if "surname in capital letters" in task:
        for row in rows:
            first, surname = row["NAME"].split()
            row["NAME"] = f"{surname.upper()} {first}"
    layout = re.sub("NAME|CITY|COUNT|DATE", r"{\g<0>}", task.split("\n")[1])
    lines = [layout.format(**row) for row in rows]
    if "TOTAL: N" in task:
        lines.append(f"TOTAL: {sum(row['COUNT'] for row in rows)}")
    return "\n".join(lines)


def json_schema(messages):
    notes, shape, _ = messages[-1].content.split("\n\n")
    if "JSON Schema" in shape:
        schema = json.loads(shape.split("\n")[1])
    else:
        keys = re.findall(r'"(\w+)" \((\w+)\)', shape)
        schema = {"properties": {key: {"type": json_type} for key, json_type in keys}}
    value = {}
    for key, wanted in schema["properties"].items():
        if key == "lines":
            value[key] = order_lines(notes, wanted)
        elif key == "sum_cents":
            value[key] = sum(line["total_cents"] for line in value["lines"])
        else:
            value[key] = noted_value(notes, key.replace("_", " "), wanted)
    jsonschema.Draft202012Validator(schema).validate(value)
    return json.dumps(value, indent=1, sort_keys=True)


def noted_value(notes, label, wanted):
    if wanted["type"] == "boolean":
        subject, quality = label.split()
        return not re.search(rf"The {subject} is (not )?{quality}\.", notes)[1]
    said = re.search(rf"he {label} (?:is given as|is|down as) ([^.]+)\.", notes)[1]
    if wanted["type"] == "object":
        parts = re.fullmatch(r"(\w+) (\w+), who lives in (\w+)", said).groups()
        return dict(zip(("first_name", "surname", "city"), parts, strict=True))
    if "enum" in wanted:
        return next(code for code in wanted["enum"] if code.lower().split("_") == said.split())
    if wanted.get("description") == "YYYY-MM-DD":
        return iso(said)
    if said == "not known yet":
        return None
    return int(said) if wanted["type"] == "integer" else said


def order_lines(notes, wanted):
    lines = []
    for number, quantity, good, price in re.findall(r"Line (\d+): (\d+) x (.+) at \$(\S+)", notes):
        if f"Line {number} was cancelled" in notes:
            continue
        raised = re.findall(rf"line {number} was later raised by (\d+)", notes)
        quantity, cents = sum(map(int, [quantity, *raised])), int(Decimal(price) * 100)
        line = {"line": int(number), "item": good, "quantity": quantity, "unit_cents": cents}
        if total := wanted["items"]["properties"].get("total_cents"):
            rebate, bulk = map(int, re.findall(r"\d+", total["description"]) or (0, 0))
            line["total_cents"] = quantity * (cents - rebate if quantity >= bulk else cents)
        lines.append(line)
    if "highest first" in wanted["description"]:
        lines.sort(key=lambda line: (-line["total_cents"], line["line"]))
    return lines


SOLVERS = {
    "json-schema": json_schema,
    "extraction": extraction,
    "constraints": constraints,
    "system-priority": system_priority,
    "multi-turn-rules": multi_turn_rules,
}
