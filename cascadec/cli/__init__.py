"""The command line. Its modules import only Click at first, so that --help is quick."""

import io
import os
import sys
import warnings

import click

from cascadec.cli import convert, demo, detect, evaluate, firmware, inspect, train
from cascadec.cli.shared import warn
from cascadec_core.errors import CascadecError, CascadecWarning

_COMMANDS = (
    demo.demo,
    train.train,
    train.train_pose,
    detect.detect,
    evaluate.evaluate,
    firmware.export,
    firmware.verify,
    firmware.bench,
    inspect.inspect,
    convert.import_opencv,
    convert.derive,
)


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cascadec")
def cascadec() -> None:
    """Train an object detector, and get fixed-point C for a microcontroller.

    MODEL is a file, or a stock name: face-tiny, face or face-max. Start with `cascadec demo`.
    """


def main(arguments: list[str] | None = None) -> None:
    """Exits with 0, with 1 if the work failed, or with 2 if the command was malformed.

    Click itself ends quietly, with 1, on Ctrl-C and on a closed pipe.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings(action="always", category=CascadecWarning):
            warnings.showwarning = lambda message, *_, **__: warn(f"Warning: {message}")
            cascadec.main(arguments, "cascadec")
    except CascadecError as error:
        message = str(error)
    except MemoryError:
        message = "there is not enough memory"
    except OSError as error:
        message = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        _drop_unwritten_output()
    warn(f"Error: {message}")
    sys.exit(1)


def _drop_unwritten_output() -> None:
    """Python would otherwise try again as it exits, and print a second error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
