"""Models that solve the tools families from the prompt, the schemas and the tool results alone.

Each is a generator: it yields a reply, and is sent what came back. They make one call at a time
wherever the prompt allows it, so they also show that the turn limits suffice.
"""

import json
import re
from datetime import datetime, timedelta
from decimal import Decimal

from tests.support.scripted import call

# What a request asks for, and words from the description of a tool that does it.
INTENTS = {
    "Book a table|Reserve": "Book a restaurant",
    "Cancel|Call off": "Cancel a table",
    "waiting list": "waiting list",
    "free table|there is room": "table is free",
    "^Order|^Buy": "Buy stock",
    "Set aside|hold on": "stock aside",
    "Write off|loss of": "Write off",
    "arrival|delivery": "has arrived",
    "an invoice|bill": "customer an invoice",
    "quote|estimate": "price quote",
    "receipt|proof of": "receipt",
    "reminder|overdue": "Remind",
    "trains|rail": "train tickets",
    "flights|by air": "plane",
    r"\bbus": "bus tickets",
    "car shares|shared car": "shared cars",
    "video": "video",
    "phone": "phone",
    "site": "a site",
    "interview": "interview",
    "Restart|Reboot": "on again",
    "^Stop|Shut down": "leave it off",
    "Back up|backup": "backup",
    "^Update|patches": "updates",
    "bikes|bicycles": "bicycles",
    "scooters": "scooters",
    "kayaks": "kayaks",
    "skates": "skates",
    "documents|papers": "documents",
    "furniture|armchair": "furniture",
    "flowers|bouquet": "flowers",
    "electronics|laptop": "electronic",
}


def as_model(solver, spoil=lambda reply: reply):
    """A scripted model for one trial. `spoil` may alter each reply."""
    running = []

    def model(messages, tools):
        if running:
            return spoil(running[0].send(messages[-1].content))
        running.append(solver(messages[-1].content, tools))
        return spoil(next(running[0]))

    return model


def found(pattern, text):
    match = re.search(pattern, text, re.MULTILINE)
    return match and match[1]


def minutes_in(text):
    return 60 * int(found(r"(\d+) hour", text) or 0) + int(found(r"(\d+) minute", text) or 0)


def read_value(schema, text):
    about = schema["description"]
    if "enum" in schema:
        return found(rf"(?:with|by|a|as) ({'|'.join(schema['enum'])})\b", text)
    if "YYYY" in about:
        day = found(r"(\d+ [A-Z]\w+ \d{4})", text)
        return day and datetime.strptime(day, "%d %B %Y")
    if "HH:MM" in about:
        time = found(r"(\d+:\d\d [ap]m)", text)
        return time and datetime.strptime(time, "%I:%M %p")
    if "in minutes" in about:
        return minutes_in(text) or None
    if schema["type"] == "integer":
        count = found(r"(\d+)(?: guests| units| euros| passengers| people)", text)
        count = count or found(r"is (\d+)\.", text)
        return count and int(count)
    if re.search(r"code|\bid\b", about):
        return found(r"([A-Z]{2}-\d+)", text)
    return found(r" (?:at|in|to|with|is) ([A-Z][a-z]+(?: [A-Z][a-z]+)?)", text)


def corrected(value, line):
    amount = int(found(r"(\d+)", line) or 0)
    if line.startswith("change"):
        return found(r" to (.+)\.", line)
    if line.startswith("double"):
        return value * 2
    if line.startswith("make"):
        days = amount * (7 if "week" in line else 1 if " day" in line else 0)
        step = timedelta(days=days, minutes=minutes_in(line))
        return value + step if "later" in line else value - step
    step = minutes_in(line) or amount
    return value + step if line.startswith(("increase", "lengthen")) else value - step


def label_of(schema):
    return found(r"^The ([^,.]+)", schema["description"])


def tool_for(request, tools, prompt=""):
    [wanted] = [about for words, about in INTENTS.items() if re.search(words, request)]
    scope = found(r"My account is (.+)", prompt) or ""
    fitting = [
        tool
        for tool in tools
        if wanted in tool.description
        and tool.description.endswith(scope)
        and "Retired" not in tool.description
    ]
    assert len(fitting) <= 1
    return fitting[0] if fitting else None


def call_for(tool, request, corrections):
    arguments = {}
    for name, schema in tool.parameters["properties"].items():
        value = read_value(schema, request)
        for line in corrections:
            if re.match(rf"\w+ the {label_of(schema)}\b", line):
                value = corrected(value, line)
        if isinstance(value, datetime):
            value = value.strftime("%H:%M" if "HH" in schema["description"] else "%Y-%m-%d")
        if value is not None:
            arguments[name] = value
    return call(tool.name, **arguments)


def corrections_in(prompt, prefix=""):
    lines = re.findall(rf"^- {prefix}(.+)", prompt, re.MULTILINE)
    return [line[0].lower() + line[1:] for line in lines]


def one_request(prompt, tools):
    request = found(r"^(?!My account)(.+)", prompt)
    tool = tool_for(request, tools, prompt)
    made = call_for(tool, request, corrections_in(prompt))
    if missing := [name for name in tool.parameters["required"] if name not in made.arguments]:
        told = yield f"Please give me the {' and the '.join(missing)}."
        made = call_for(tool, f"{request} {told}", corrections_in(prompt))
    yield made


def parallel_calls(prompt, tools):
    yield [
        call_for(tool_for(text, tools), text, corrections_in(prompt, f"In request {number}, "))
        for number, text in reversed(re.findall(r"^(\d+)\. (.+)", prompt, re.MULTILINE))
    ]


def no_call(prompt, tools):
    if request := found(r'colleague: "(.+)"', prompt):
        tool = tool_for(request, tools)
        label = found(r"(?:What|Who) was the (.+?)(?: in the end)?\?", prompt)
        [name] = [key for key, it in tool.parameters["properties"].items() if label_of(it) == label]
        yield f"ANSWER: {call_for(tool, request, corrections_in(prompt)).arguments[name]}"
    requests = dict(re.findall(r"^Request (\S+): (.+)", prompt, re.MULTILINE))
    if impossible := [code for code, text in requests.items() if not tool_for(text, tools)]:
        [code] = impossible
        yield f"No tool can do that.\nANSWER: {code}"
    yield [call_for(tool_for(text, tools), text, []) for text in requests.values()]


def nested_arguments(prompt, tools):
    [tool] = tools
    properties = tool.parameters["properties"]
    party = {"name": found(r" for (.+?),", prompt), "account": int(found(r"number (\d+)", prompt))}
    if city := found(r"lives in (\w+)", prompt):
        party["address"] = {"city": city, "postcode": found(r"postcode (\d+)", prompt)}
    arguments = {next(iter(properties)): party}
    if tags := re.findall(r'"(\w+)"', prompt):
        arguments["tags"] = sorted(tags)
    if "lines" in properties:
        fields = properties["lines"]["items"]["properties"]
        flag = next((name for name in fields if fields[name]["type"] == "boolean"), None)
        arguments["lines"] = order_lines(prompt, flag)
    yield call(tool.name, **arguments)


def order_lines(prompt, flag):
    lines = {}
    for text in re.findall(r"^- (.+)", prompt, re.MULTILINE):
        names = [word for word in re.findall(r"the (\w+)", text) if word in lines]
        line, figure = names and lines[names[0]], found(r"(\d+\.\d\d)", text)
        if product := found(r"^\d+ x (\w+)", text):
            lines[product] = {"product": product, "quantity": int(text.split()[0])}
            if flag:
                lines[product] |= {"unit_price": Decimal(figure), flag: "marked" in text}
        elif text.startswith("Remove"):
            del lines[names[0]]
        elif text.startswith("Swap"):
            other = lines[names[1]]
            line["quantity"], other["quantity"] = other["quantity"], line["quantity"]
        elif text.startswith("Mark"):
            line[flag] = " not " not in text
        elif text.startswith("Raise"):
            line["unit_price"] += Decimal(figure)
        else:
            line["quantity"] += int(found(r"by (\d+)", text))
    return json.loads(json.dumps([lines[name] for name in sorted(lines)], default=float))


def tool_chain(prompt, tools):
    unit = found(r"How many (\w+)", prompt)
    pending, seen, total = re.findall(r"(\w+) ([A-Z]-\d+)", prompt), set(), 0
    while pending:
        sort, code = pending.pop()
        if code in seen and "counts only once" in prompt:
            continue
        seen.add(code)
        record = json.loads((yield call(f"get_{sort}", id=code)))
        if not ("waived" in prompt and record["waived"]):
            total += record[unit] * (record["factor"] if "factor" in prompt else 1)
        [links] = [value for value in record.values() if isinstance(value, list)]
        pending += [(link["type"], link["id"]) for link in links]
    yield f"ANSWER: {total}"


def error_recovery(prompt, tools):
    for wanted, unit, code in re.findall(r"Add (\d+) (\w+) to \w+ ([\w-]+)", prompt):
        added, most = 0, int(wanted)
        while added < int(wanted):
            amount = min(most, int(wanted) - added)
            result = yield call(f"add_{unit}", id=code, amount=amount)
            if not result.startswith("Error"):
                added += amount
            elif "Timed out" in result:
                added = json.loads((yield call("get_added_today", id=code)))["added_today"]
            elif key := found(r"with code ([\w-]+)", result):
                yield call("unlock", id=code, code=key)
            code = found(r"again with ([\w-]+)", result) or code
            most = int(found(r"at most (\d+)", result) or most)
    yield "Done."


def stateful_job(prompt, tools):
    noun = found(r"list the (\w+)s first", prompt)
    for step in re.findall(r"(?:Move|Delete|Add) .+?\.", prompt):
        listing = json.loads((yield call(f"list_{noun}s")))
        rows = listing[f"{noun}s"]
        for page in range(2, listing.get("pages", 1) + 1):
            rows += json.loads((yield call(f"list_{noun}s", page=page)))[f"{noun}s"]
        place, group = re.search(r"in the (\w+) (\w+)", step).groups()
        amount = found(r"(?:whose|lowest|highest|\d to the) (\w+)", step)
        low, high = found(r"above (\d+)", step) or 0, found(r"below (\d+)", step) or 10**6
        rows = [row for row in rows if row[group] == place]
        rows = [row for row in rows if not amount or int(low) < row[amount] < int(high)]
        assert rows, step
        if step.startswith("Delete"):
            extreme = (min if "lowest" in step else max)(row[amount] for row in rows)
            [row] = [row for row in rows if row[amount] == extreme]
            yield call(f"delete_{noun}", id=row["id"])
            continue
        for row in rows:
            if step.startswith("Move"):
                yield call(f"move_{noun}", id=row["id"], to=found(r"to the (\w+)", step))
            else:
                yield call(f"set_{amount}", id=row["id"], to=row[amount] + int(step.split()[1]))
    yield "Done."


SOLVERS = {
    "single-call": one_request,
    "similar-tools": one_request,
    "nested-arguments": nested_arguments,
    "parallel-calls": parallel_calls,
    "no-call": no_call,
    "missing-argument": one_request,
    "tool-chain": tool_chain,
    "error-recovery": error_recovery,
    "stateful-job": stateful_job,
}
