"""The command `python -m tare`."""

import argparse
import os
import sys
from importlib.util import find_spec

from tare._build import TORCH_VERSION
from tare._program import Program, forget_shadowed_modules, load, reporting_errors

EXIT_BAD_INPUT = 2


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m tare",
        usage="%(prog)s [-o FILE] [--torch] [--no-functions] (SCRIPT | -m MODULE | -c CODE) [ARGUMENT ...]",
        description="Records every function call of a Python program. Read the file with: tare summary FILE",
        epilog="TARE_MODE=sample and tare's other settings apply, as to a native program.",
        allow_abbrev=False,
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="the trace; by default TARE_TRACE, or else trace.tare")
    parser.add_argument("--torch", action="store_true", help="also record PyTorch's operators")
    parser.add_argument(
        "--no-functions", action="store_true", help="record only tare.range, native ranges and operators"
    )
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module, as python -m does")
    parser.add_argument("-c", dest="command", nargs=argparse.REMAINDER, help="run a string, as python -c does")
    parser.add_argument("script", nargs=argparse.REMAINDER, help="the program and its arguments")
    return parser


def program_of(options: argparse.Namespace) -> Program:
    """Raises ValueError if there is none."""
    # argparse ends a remainder at "--", and gives the rest to the script.
    if options.module:
        # Only the top package is looked for, as to look further would import it.
        if find_spec(options.module[0].partition(".")[0]) is None:
            raise ValueError(f"there is no module named {options.module[0]}")
        return Program("module", options.module[0], options.module[1:] + options.script)
    if options.command:
        return Program("command", options.command[0], options.command[1:] + options.script)
    words = options.script[1:] if options.script[:1] == ["--"] else options.script
    if not words:
        raise ValueError("give a script, -m MODULE or -c CODE")
    if not os.path.exists(words[0]):
        raise ValueError(f"{words[0]}: there is no such script")
    return Program("script", words[0], words[1:])


def check_torch() -> None:
    """Raises ValueError unless --torch can work. It imports no part of PyTorch."""
    from importlib import metadata  # It is slow to import.

    try:
        installed = metadata.version("torch")
    except metadata.PackageNotFoundError:
        raise ValueError("--torch: this Python has no PyTorch") from None
    # PyTorch's C++ interface changes with each minor version.
    if installed.split(".")[:2] != TORCH_VERSION.split("."):
        built = f"for PyTorch {TORCH_VERSION}" if TORCH_VERSION else "without PyTorch"
        raise ValueError(f"--torch: tare was built {built}, and this Python has {installed}. Build tare again with it")


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    try:
        if options.output == "":
            raise ValueError("-o needs the name of a file")
        if options.torch:
            check_torch()
        run = load(program_of(options))
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if options.output is not None:
        os.environ["TARE_TRACE"] = options.output
    elif "TARE_RECORD_PARTS" not in os.environ:
        os.environ.setdefault("TARE_TRACE", "trace.tare")

    from tare import _native, _profiling  # This loads libtare, which starts the recording.

    forget_shadowed_modules()
    if _native.has_recording():
        _profiling.start(_profiling.Subjects(functions=not options.no_functions, torch=options.torch))
    elif os.environ.get("TARE_TRACE"):
        sys.exit(EXIT_BAD_INPUT)  # libtare has named the cause.
    reporting_errors(run)


if __name__ == "__main__":
    main()
