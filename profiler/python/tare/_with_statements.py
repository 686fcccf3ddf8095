"""Tells from bytecode whether a range nests with the calls around it."""

import dis
from types import CodeType


def nests(code: CodeType, offset: int) -> bool:
    """Whether the instruction at `offset` enters a `with` block that has no `yield` or `await`."""
    bytecode = dis.Bytecode(code)
    instructions = list(bytecode)
    place = max(index for index, each in enumerate(instructions) if each.offset <= offset)
    # From Python 3.14 on, the statement loads __enter__ and then calls it.
    if instructions[place].opname != "BEFORE_WITH" and instructions[place - 1].opname != "LOAD_SPECIAL":
        return False
    entries = bytecode.exception_entries  # type: ignore[attr-defined]

    def handler_of(inside: int) -> int | None:
        return next((entry.target for entry in entries if entry.start <= inside < entry.end), None)

    own_handler = handler_of(instructions[place + 1].offset)

    def is_in_block(inside: int) -> bool:
        # An inner block's handler lies in the block around it.
        handler = handler_of(inside)
        while handler is not None and handler != own_handler:
            handler = handler_of(handler)
        return handler is not None

    return not any(each.opname == "YIELD_VALUE" and is_in_block(each.offset) for each in instructions)
