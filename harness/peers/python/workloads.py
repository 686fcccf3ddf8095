"""The programs that the Python leaderboard profiles. Each times itself, and saves that as JSON.

Usage: workloads.py NAME REPORT
"""

import json
import sys
import time
from collections.abc import Callable

TURNS = 20
CALLS_IN_TURN = 50_000


def add(left: int, right: int) -> int:
    return left + right


def mix(bits: int, number: int) -> int:
    return (bits >> 2) | (number & bits)


def python_calls() -> None:
    total = 0
    for number in range(CALLS_IN_TURN):
        total = add(total, number)


def c_calls() -> None:
    for number in range(CALLS_IN_TURN):
        abs(number)


def inline_work() -> None:
    bits = 1
    for number in range(2 * CALLS_IN_TURN):
        bits = bits | (bits >> 2) | (number & bits)


def called_work() -> None:
    bits = 1
    for number in range(2 * CALLS_IN_TURN):
        bits = bits | mix(bits, number)


def real_parts() -> list[Callable[[], object]]:
    """Three kinds of work on one text: many calls, one long loop, and a function written in C."""
    import bz2
    import inspect

    from pygments import highlight, lexer
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    text = inspect.getsource(lexer)
    data = text.encode() * 8

    def colour() -> str:
        return str(highlight(text, PythonLexer(), HtmlFormatter()))

    def checksum() -> int:
        low, high = 1, 0
        for byte in data:
            low = (low + byte) % 65521
            high = (high + low) % 65521
        return high << 16 | low

    def compress() -> bytes:
        return bz2.compress(data)

    return [colour, checksum, compress]


PARTS: dict[str, Callable[[], list[Callable[[], object]]]] = {
    "calls": lambda: [python_calls, c_calls],
    "bias": lambda: [inline_work, called_work],
    "real": real_parts,
}


def main() -> None:
    parts = PARTS[sys.argv[1]]()
    seconds: dict[str, list[float]] = {part.__name__: [] for part in parts}
    for _ in range(TURNS):
        for part in parts:
            start = time.perf_counter()
            part()
            seconds[part.__name__].append(time.perf_counter() - start)
    with open(sys.argv[2], "w") as report:
        json.dump(seconds, report)


if __name__ == "__main__":
    main()
