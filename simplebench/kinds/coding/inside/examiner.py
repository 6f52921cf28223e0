"""Runs a test script against the recorded results of a function that ran in another sandbox.

Where the script makes a call that has no result yet, the reference stands in, so that one run
finds all the calls that are still to be made.
"""

from __future__ import annotations

import json
import os
import random
import sys
from typing import Any

from simplebench.kinds.coding.inside.plain import decode, encode

SCRIPT_NAME = "<script>"


class Candidate:
    def __init__(self, reference: Any, known: list[list[Any]]) -> None:
        self.reference = reference
        self.known = known
        self.calls: list[Any] = []
        self.guessed = False

    def __call__(self, *args: object, **kwargs: object) -> object:
        given = [encode(args), encode(kwargs)]
        position = len(self.calls)
        self.calls.append(given)
        # Compared as text, because a NaN does not equal itself.
        if position < len(self.known) and json.dumps(self.known[position][0]) == json.dumps(given):
            return decode(self.known[position][1])
        self.guessed = True
        # The script's own random inputs must not depend on who answered.
        state = random.getstate()
        try:
            return self.reference(*args, **kwargs)
        finally:
            random.setstate(state)


def examine(request: dict[str, Any]) -> dict[str, Any]:
    module: dict[str, Any] = {"__name__": "reference"}
    exec(request["reference"], module)
    candidate = Candidate(module[request["function"]], request["known"])
    # Some scripts call the function by its own name.
    scope = {**module, request["function"]: candidate}
    random.seed(0)
    exec(compile(request["script"], SCRIPT_NAME, "exec"), scope)
    failure = None
    try:
        scope["check"](candidate)
    except Exception as error:
        failure = f"{type(error).__name__} at: {failing_line(error, request['script'])}"
    return {"calls": candidate.calls, "guessed": candidate.guessed, "failure": failure}


def failing_line(error: Exception, script: str) -> str:
    line = ""
    trace = error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == SCRIPT_NAME:
            line = script.split("\n")[trace.tb_lineno - 1].strip()
        trace = trace.tb_next
    return line


def main() -> None:
    with open("request.json", encoding="utf-8") as file:
        request = json.load(file)
    with open(os.devnull, "w", encoding="utf-8") as sys.stdout:
        verdict = examine(request)
    sys.stdout = sys.__stdout__
    print(json.dumps(verdict))


if __name__ == "__main__":
    main()
