"""Shows the binary's events: as a bar in a notebook, and as lines elsewhere."""

import html
import json
import sys
import time
from typing import Any

from ._keywords import in_keywords

SECONDS_BETWEEN_LINES = 10
MOST_STRAY_LINES = 30


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class Progress:
    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.error = ""
        self.stray_lines: list[str] = []
        self.unread = b""
        self.bar: Any = None
        self.told = time.monotonic()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar:
            self.draw("")

    def read(self, news: bytes) -> None:
        *lines, self.unread = (self.unread + news).split(b"\n")
        for line in lines:
            if line.startswith(b'{"'):
                event = json.loads(line)
            else:
                # Only a crash, or DRIVEL_DEBUG, gives a line that is no event.
                event = {"note": line.decode(errors="replace")}
                if len(self.stray_lines) < MOST_STRAY_LINES:
                    self.stray_lines.append(event["note"])
            if "error" in event:
                self.error = in_keywords(event["error"])
            if not self.quiet or event.get("warning"):
                self.show(event)

    def show(self, event: dict[str, Any]) -> None:
        if "note" in event:
            self.say(in_keywords(event["note"]))
        if "stage" not in event:
            return
        line = f"{event['stage']}: {event['status']}"
        if in_notebook():
            amount = f' value="{event.get("done", 0):d}" max="{event["total"]:d}"' if "total" in event else ""
            self.draw(f"<progress{amount}></progress> {html.escape(line)}")
        elif event.get("ended") or time.monotonic() - self.told >= SECONDS_BETWEEN_LINES:
            self.say(line)

    def say(self, line: str) -> None:
        # A notebook shows standard error in red.
        print(line, file=sys.stdout if in_notebook() else sys.stderr, flush=True)
        self.told = time.monotonic()

    def draw(self, markup: str) -> None:
        from IPython.display import HTML, display

        if self.bar:
            self.bar.update(HTML(markup))
        else:
            self.bar = display(HTML(markup), display_id=True)
