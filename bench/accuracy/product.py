"""Runs the `surrogate` command as a user would."""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from problem import Array, Draw, relative_error, spread


class Result(NamedTuple):
    """A fit's true error and its reported bound, both over the spread of the truth."""

    error: float
    bound: float
    cpu_seconds: float
    manifest: dict[str, Any]
    columns: dict[str, Array]

    def __str__(self) -> str:
        return f"{self.error:.3g} (bound {self.bound:.3g})"


def write_table(path: Path, **blocks: Array) -> None:
    names = [f"{name}{k + 1}" for name, block in blocks.items() for k in range(block.shape[1])]
    np.savetxt(path, np.hstack(list(blocks.values())), "%.17g", ",", header=",".join(names), comments="")


def call(*words: str | Path) -> str:
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{words[1]} exited {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(binary: str, draw: Draw, *flags: str, predict: Sequence[str] = (), **more: Array) -> Result:
    """Fits the draw's samples, as a field if each has several values, and tests the model at its fresh points.

    The table has the inputs x1, x2..., the outputs f1, f2..., and the columns of any more blocks.
    The flags are those of `fit`, and `predict` holds that command's.
    """
    values = draw.values.reshape(len(draw.points), -1)
    with tempfile.TemporaryDirectory() as folder:
        samples, points, model = (Path(folder, file) for file in ("samples.csv", "points.csv", "model"))
        write_table(samples, x=draw.points, f=values, **more)
        write_table(points, x=draw.fresh)
        outputs = ["--field", "f*"] if draw.values.ndim > 1 else ["--outputs", "f1"]
        began = cpu_seconds()
        call(binary, "fit", samples, "--inputs", "x*", *outputs, "--out", model, *flags)
        seconds = cpu_seconds() - began
        header, *rows = call(binary, "predict", model, points, *predict).splitlines()
        manifest = json.loads((model / "manifest.json").read_text())
    columns = dict(zip(header.split(","), np.loadtxt(rows, delimiter=",", ndmin=2).T, strict=True))
    predicted = np.column_stack([columns[f"f{k + 1}"] for k in range(values.shape[1])])
    error = max(relative_error(predicted.reshape(draw.truth.shape), draw.truth), 1e-16)
    # The manifest's bound is over the spread of the samples.
    bound = manifest["error"].get("bound", np.nan) * manifest["error"]["spread"] / spread(draw.truth)
    return Result(error, bound, seconds, manifest, columns)
