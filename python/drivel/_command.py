"""Runs the binary, and attends to it until it ends."""

import importlib.metadata
import json
import os
import selectors
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from typing import IO, Any

from ._errors import DrivelError, InvalidInput
from ._keywords import flags
from ._live import Host
from ._progress import Progress

EXIT_INVALID, EXIT_MISSED = 2, 3


def binary() -> str:
    """Is the one that was installed with this package, whatever is on the path, unless DRIVEL_BINARY names another."""
    if named := os.environ.get("DRIVEL_BINARY"):
        return named
    for file in importlib.metadata.files("drivel") or ():
        if file.parts[-2:] != ("bin", "drivel"):
            continue
        # pip install --target moves its scripts, and does not say so.
        for path in (file.locate(), importlib.metadata.distribution("drivel").locate_file("bin/drivel")):
            if os.path.isfile(str(path)):
                return str(path)
    raise DrivelError("the drivel binary is missing; install the package again")


def run(command: str, arguments: list[str], options: Mapping[str, Any], *, live: Any = None, quiet: bool) -> Any:
    """Gives what the command prints as JSON. Meanwhile this thread answers for the live model, if there is one."""
    environment = os.environ | {"DRIVEL_EVENTS": "json"}
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        printed = stack.enter_context(tempfile.TemporaryFile())
        progress = stack.enter_context(Progress(quiet))
        if live is not None:
            environment["DRIVEL_MODEL_SOCKET"] = stack.enter_context(Host(live, selector)).address
        line = [binary(), command, *flags(options), "--json", "--", *arguments]
        process = start(line, environment, printed)
        stack.callback(stop, process)
        attend(process, selector, progress)
        if process.wait() not in (0, EXIT_MISSED):
            raise failure(process.returncode, progress)
        printed.seek(0)
        return json.load(printed)


def start(line: list[str], environment: dict[str, str], printed: IO[bytes]) -> "subprocess.Popen[bytes]":
    try:
        # In a session of its own, it is interrupted only from here. A second signal would kill it.
        return subprocess.Popen(
            line,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise DrivelError(f"cannot start the drivel binary: {error}") from None


def failure(status: int, progress: Progress) -> DrivelError:
    if not progress.error:
        # A Go program that crashes has the same status as one given bad input.
        return DrivelError("\n".join([f"drivel ended with status {status}", *progress.stray_lines]))
    return InvalidInput(progress.error) if status == EXIT_INVALID else DrivelError(progress.error)


def attend(process: "subprocess.Popen[bytes]", selector: selectors.BaseSelector, progress: Progress) -> None:
    assert process.stderr
    selector.register(process.stderr, selectors.EVENT_READ)
    while True:
        for key, _ in selector.select():
            if key.data:
                key.data()
            elif news := os.read(key.fd, 1 << 16):
                progress.read(news)
            else:
                return


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Lets it save its work and cancel any job on a cluster, unless the user interrupts again."""
    try:
        process.send_signal(signal.SIGINT)
        process.communicate()
    finally:
        process.kill()
        process.wait()
