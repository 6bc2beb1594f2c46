"""Progress bars with an estimate of the time left, on standard error."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.markup import escape

Advance = Callable[[float], None]


class Progress:
    """Silent unless `shown`. Where standard error is not a terminal, it prints only lines."""

    def __init__(self, shown: bool = False) -> None:
        self._console = Console(stderr=True, quiet=not shown, highlight=False, soft_wrap=True)
        self._lock = threading.Lock()
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}"),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeElapsedColumn(),
            bars.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            speed_estimate_period=120,
            disable=not (shown and self._console.is_terminal),
        )

    def say(self, line: str) -> None:
        self._console.print(line, markup=False)

    @contextmanager
    def task(self, name: str, total: float) -> Iterator[Advance]:
        with self._lock:  # threads start and end their tasks in any order
            task = self._bars.add_task(escape(name), total=total)
            self._bars.start()
        try:
            yield lambda amount: self._bars.advance(task, amount)
        finally:
            with self._lock:
                self._bars.remove_task(task)
                if not self._bars.tasks:
                    self._bars.stop()
