"""The draws that a comparison runs on: a suite's, or splits of a table."""

import sys
from collections.abc import Iterator
from pathlib import Path

import development
import numpy as np
import rough
import standard
import unseen
from problem import Draw

SUITES = {
    "standard": standard.PROBLEMS,
    "development": development.PROBLEMS,
    "unseen": unseen.PROBLEMS,
    "rough-development": rough.DEVELOPMENT,
    "rough-unseen": rough.UNSEEN,
}


def suite_cases(suite: str, names: list[str], seeds: int) -> Iterator[tuple[str, Draw]]:
    for name in names or SUITES[suite]:
        for size in SUITES[suite][name].sizes:
            for seed in range(seeds):
                yield f"{name}, {size} samples", SUITES[suite][name].draw(size, seed)


def table_cases(path: Path, inputs: int, size: int, seeds: int = 1) -> Iterator[tuple[str, Draw]]:
    """Trains on some rows of a table, scaled to the cube, and tests on the others."""
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    if len(rows) < size + 2:
        sys.exit(f"{path} has {len(rows)} rows, which leaves too few to test on after {size}")
    for seed in range(seeds):
        table = np.random.default_rng(seed).permutation(rows)
        x = table[:, :inputs]
        x = 2 * (x - x.min(axis=0)) / np.ptp(x, axis=0) - 1
        for k, y in enumerate(table[:, inputs:].T):
            yield f"{path.stem}, output {k + 1}", Draw(x[:size], y[:size], x[size:], y[size:])
