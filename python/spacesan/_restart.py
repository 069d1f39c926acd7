"""Starts this Python again under `spacesan run`, since a library cannot be preloaded later."""

import importlib.metadata
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

RESTARTED = "SPACESAN_RESTARTED"


def _places_of_command() -> Iterator[Path]:
    """The command that was installed with this module comes first: PATH may lack its folder."""
    for distribution in importlib.metadata.distributions(name="spacesan"):
        for file in distribution.files or []:
            if file.parts[-2:] == ("bin", "spacesan"):
                yield Path(file.locate())
    if on_path := shutil.which("spacesan"):
        yield Path(on_path)


def was_restarted() -> bool:
    return RESTARTED in os.environ


def restart(options: str) -> NoReturn:
    """These options override SPACESAN_OPTIONS, which may override the exit status of 1."""
    command = next((place for place in _places_of_command() if place.is_file()), None)
    if not command:
        raise FileNotFoundError("the spacesan command is not installed")
    settings = ["error_exitcode=1", os.environ.get("SPACESAN_OPTIONS"), options]
    environment = os.environ | {
        "SPACESAN_OPTIONS": ":".join(filter(None, settings)),
        RESTARTED: "1",
    }
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and an exec keeps that
        signal.signal(number, signal.SIG_DFL)
    sys.stdout.flush()
    sys.stderr.flush()
    os.execve(command, [str(command), "run", "--", sys.executable, *sys.orig_argv[1:]], environment)
