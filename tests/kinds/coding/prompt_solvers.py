"""Solves `input-validation` and `cli-flag` items from their prompts and files alone."""

import re

# From the words of a rule to the condition under which it applies.
CONDITIONS = {
    r"`(\w+)` is not an? (int|str|list)\b.*": "type({0}) is not {1}",
    r"`(\w+)` is zero or negative": "{0} <= 0",
    r"`(\w+)` is negative": "{0} < 0",
    r"`(\w+)` is below (\d+) or above (\d+)": "{0} < {1} or {0} > {2}",
    r"`(\w+)` does not have exactly (\d+) items": "len({0}) != {1}",
    r"`(\w+)` is empty": "len({0}) == 0",
    r"`(\w+)` is empty or only whitespace": "not {0}.strip()",
    r"`(\w+)` is greater than `(\w+)`": "{0} > {1}",
    r"`(\w+)` holds a negative number": "min({0}) < 0",
    r"`(\w+)` does not end after its start": "{0}[1] <= {0}[0]",
    r"`(\w+)` contains a newline": "chr(10) in {0}",
    r"`(\w+)` has an odd number of items": "len({0}) % 2",
    r"`(\w+)` holds a character other than U, D, L and R": "set({0}) - set('UDLR')",
    r"`(\w+)` is not a time from .*": (
        "not __import__('re').fullmatch('([01][0-9]|2[0-3]):[0-5][0-9]', {0})"
    ),
    r"the rows of `(\w+)` differ in length": "len(set(map(len, {0}))) > 1",
    r"a team in `(\w+)` plays against itself": "any(m[0] == m[1] for m in {0})",
}


def condition_code(words):
    if each := re.fullmatch(r"any (?:item of|span in) `(\w+)` (.*)", words):
        return f"any({condition_code(f'`each` {each[2]}')} for each in {each[1]})"
    [code] = [c.format(*m.groups()) for p, c in CONDITIONS.items() if (m := re.fullmatch(p, words))]
    return code


def guards_in(prompt):
    rules = re.findall(r"^- `(\w+)` in (\S+) must raise (\w+) if (.*)\.$", prompt, re.MULTILINE)
    return [(name, file, error, condition_code(words)) for name, file, error, words in rules]


def with_guards(files, guards):
    files = dict(files)
    # Each goes on top of the last, so the types end up first.
    for name, file, error, code in sorted(guards, key=lambda guard: guard[2] == "TypeError"):
        end = re.search(rf'def {name}\(.*?""".*?"""\n', files[file], re.DOTALL).end()
        guard = f"    if {code}:\n        raise {error}\n"
        files[file] = files[file][:end] + guard + files[file][end:]
    return files


# From the words of an option to what it does to the list `out`, given `n`.
EFFECTS = {
    "reverses": "out.reverse()",
    "keeps only the first": "del out[n:]",
    "leaves out the first": "del out[:n]",
    "keeps only the last": "out = out[-n:] if n else []",
    "keeps only the rows whose result is N or more": "out = [r for r in out if not r[1] < n]",
    "keeps only the rows whose result is less": "out = [r for r in out if n > r[1]]",
    "leaves out each row": "out = [next(r for r in out if r[1] == x) "
    "for x in dict.fromkeys(r[1] for r in out)]",
    "sorts": "out.sort(key=lambda r: r[1], reverse=True)",
    "replaces": "out = list(zip([r[0] for r in out], accumulate(r[1] for r in out)))",
    "adds a last line": "out.append('total: %d' % sum(r[1] for r in rows))",
    "adds TEXT": "out.insert(0, n)",
    "puts": "out = ['%d. %s' % (i + 1, out[i]) for i in range(len(out))]",
}
ON_LINES = ("adds", "puts")
NATURAL = """
def natural(text):
    if int(text) < 0:
        raise ValueError(text)
    return int(text)
"""


def options_in(prompt):
    return re.findall(r"^- `--(\w+) ?(N|TEXT|)`,? (.*)$", prompt, re.MULTILINE)


def with_options(item, options):
    files = dict(item.files)
    has_commands = "arguments.py" in files
    parser_file = "arguments.py" if has_commands else "cli.py"
    order = re.findall(r"--(\w+)", item.prompt.partition("in this order")[2].partition(".")[0])
    for name, takes, words in options:
        how = {"": "action='store_true', default=None", "N": "type=natural", "TEXT": "type=str"}
        if passes := re.search(r"(?:`(\S+)` only, )?passes .* to `(\w+)`.* stays (\d+)", words):
            command, function, default = passes.groups()
            owner = "command" if command else "parser"
            anchor = f'add_parser("{command}"' if command else "parser = argparse"
            added = f"{owner}.add_argument('--{name}', type=natural, default={default})"
            call = rf"({function}\(value.*\b{name}=)\d+"
            files["cli.py"] = re.sub(call, rf"\1args.{name}", files["cli.py"])
        else:
            owner = "shared" if has_commands else "parser"
            anchor = f"{owner} = argparse"
            added = f"{owner}.add_argument('--{name}', {how[takes]})"
            later = order[order.index(name) + 1 :] if order else []
            files["cli.py"] = _with_step(files["cli.py"], name, words, later)
        line = re.search(rf"{re.escape(anchor)}.*\n", files[parser_file])[0]
        files[parser_file] = files[parser_file].replace(line, f"{line}    {added}\n")
    files[parser_file] = files[parser_file].replace("\n\ndef ", f"\n{NATURAL}\n\ndef ", 1)
    files["cli.py"] = files["cli.py"].replace("\n\n", "\n\nfrom itertools import accumulate\n", 1)
    return files


def _with_step(script, name, words, later):
    [effect] = [code for start, code in EFFECTS.items() if words.startswith(start)]
    target = "lines" if words.startswith(ON_LINES) else "rows"
    end = "\n    for line in lines" if target == "lines" else "\n    lines = ["
    places = [script.find(f"\n    if args.{other}{after}") for other in later for after in " :"]
    at = min(place for place in [*places, script.index(end)] if place >= 0)
    step = f"out, n = {target}, args.{name}; {effect}; {target} = out"
    return f"{script[:at]}\n    if args.{name} is not None:\n        {step}{script[at:]}"
