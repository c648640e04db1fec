"""A fitted model: the files of its artifact, and the program's answers about them."""

import itertools
import json
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _tables
from .__main__ import PROGRAM
from ._warnings import ExtrapolationWarning, warn
from ._worker import WINDOW, Worker, borrow

# A reply has at most about this many values, so that a field at many points is held only once.
_REPLY = 1 << 22
_numbers = itertools.count(1)


class Model:
    """Pickles as its files, so a pickle opens wherever the artifact would."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        self._number = next(_numbers)
        self._workers: set[Worker] = set()
        self._last: tuple[list[str], subprocess.CompletedProcess[str]] | None = None
        weakref.finalize(self, _release, self._number, self._workers)
        with borrow() as worker:
            self.columns = self._hold(worker)
        self.manifest: dict[str, Any] = json.loads(files["manifest.json"])
        inputs, constants = self.manifest["inputs"], self.manifest.get("constants", [])
        # The program takes the inputs that vary and then the constants. `indices` has each one's index in `names`.
        self.names: list[str] = [entry["name"] for entry in inputs]
        for constant in constants:
            self.names.insert(constant["place"], constant["name"])
        self.indices = [self.names.index(entry["name"]) for entry in inputs + constants]
        self.varying = len(inputs)
        # The levels of each categorical input, in the program's order.
        self.levels: dict[int, list[str]] = {
            i: [entry["level"]] if "level" in entry else entry["law"]["categorical"]["levels"]
            for i, entry in enumerate(inputs + constants)
            if "level" in entry or "categorical" in entry.get("law", {})
        }

    def __reduce__(self) -> tuple[type["Model"], tuple[dict[str, bytes]]]:
        return Model, (self.files,)

    def _hold(self, worker: Worker) -> list[str]:
        columns: list[str] = worker.call({"op": "hold", "model": self._number}, self.files).header["columns"]
        worker.held.add(self._number)
        self._workers.difference_update([other for other in list(self._workers) if not other.close.alive])
        self._workers.add(worker)
        return columns

    def evaluate(
        self, operation: str, points: NDArray[Any] | list[NDArray[Any]], shapes: Sequence[tuple[int, ...]], dtype: type
    ) -> list[NDArray[Any]]:
        """Returns an array for each of the shapes of one point's results. The points are a matrix or its columns."""
        width, request = len(self.names), {"op": operation, "model": self._number}
        if isinstance(points, np.ndarray) and (self.levels or self.varying < width or points.dtype.kind == "O"):
            points = [_tables.column(points[:, i], repr(name)) for i, name in enumerate(self.names)]
        if isinstance(points, list):
            points, request["levels"] = self._encode([points[i] for i in self.indices])
        rows = len(points[0] if isinstance(points, list) else points)
        results: list[NDArray[Any]] = [np.empty((rows, *shape), dtype) for shape in shapes]
        step = max(min(WINDOW // width, _REPLY * rows // max(results[0].size, 1)), 1)
        warnings: list[str] = []
        with borrow() as worker:
            if self._number not in worker.held:
                self._hold(worker)
            for start in range(0, rows, step):
                end = min(start + step, rows)
                window = worker.window[: (end - start) * width].reshape(-1, width)
                if isinstance(points, list):
                    for i, values in enumerate(points):
                        window[:, i] = values[start:end]
                else:
                    window[:] = points[start:end]
                parts = [result[start:end] for result in results]
                warnings = worker.call(request | {"rows": end - start}, None, parts, start).warnings or warnings
        warn(warnings, ExtrapolationWarning)
        return results

    def _encode(self, columns: list[NDArray[Any]]) -> tuple[list[NDArray[Any]], dict[int, list[Any]]]:
        """Replaces each category by its index in a list of those that occur."""
        levels = {}
        for i, values in enumerate(columns):
            name = self.names[self.indices[i]]
            if i in self.levels and np.all(values != "" if values.dtype.kind == "U" else np.isfinite(values)):
                found, columns[i] = np.unique(values + 0 if values.dtype.kind == "b" else values, return_inverse=True)
                levels[i] = found.tolist()
            elif i in self.levels and i < self.varying:
                raise ValueError(f"input {name!r} has a missing or infinite value, which is no category")
            elif values.dtype.kind == "U":
                raise ValueError(f"input {name!r} holds text, but was a number in the samples")
        return columns, levels

    def command(self, name: str, flags: Mapping[str, Any], tables: Mapping[str, _tables.Columns] | None = None) -> str:
        """Runs a command on the model, and returns what it prints. A flag in `tables` is given a file of them."""
        arguments = [name, ".", *(f"--{flag}={value}" for flag, value in flags.items() if value is not None)]
        # One analysis has the figures of every output, so the last is kept for a loop over them.
        if not tables and (last := self._last) and last[0] == arguments:
            done = last[1]
        else:
            done = self._run(arguments, tables or {})
            self._last = None if tables or done.returncode else (arguments, done)
        lines = done.stderr.splitlines()
        warn(line.removeprefix("warning: ") for line in lines if line.startswith("warning: "))
        if done.returncode == 0:
            return done.stdout
        _, refused, message = ("\n" + done.stderr).partition("\nerror: ")
        if refused:
            raise ValueError(message.strip())
        raise RuntimeError(f"surrogate {name} ended with status {done.returncode}: {done.stderr}")

    def _run(self, arguments: list[str], tables: Mapping[str, _tables.Columns]) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as folder:
            for file, content in self.files.items():
                Path(folder, file).write_bytes(content)
            for flag, columns in tables.items():
                Path(folder, f"{flag}.npz").write_bytes(_tables.archive(columns))
            command = [PROGRAM, *arguments, *(f"--{flag}={flag}.npz" for flag in tables)]
            return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def _release(number: int, workers: set[Worker]) -> None:
    for worker in workers:
        worker.dropped.append(number)
    workers.clear()
