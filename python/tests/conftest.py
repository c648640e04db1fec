import os
import subprocess
import sys
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import surrogate_operator
from surrogate_operator import Regressor
from surrogate_operator.__main__ import PROGRAM


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """A test that lacks something fails, even one of scikit-learn's."""
    report = yield
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def runs() -> pd.DataFrame:
    """A simulator whose moments and indices are known: f = a + 2 b^2, on [0, 1]^3, and c has no effect on it."""
    frame = pd.DataFrame(np.random.default_rng(1).random((60, 3)), columns=["a", "b", "c"])
    return frame.assign(f=frame.a + 2 * frame.b**2, g=np.exp(frame.a * frame.c) + np.sin(3 * frame.b))


@pytest.fixture(scope="session")
def model(runs: pd.DataFrame) -> Regressor:
    return Regressor({"*": (0, 1)}).fit(runs[["a", "b", "c"]], runs[["f", "g"]])


@pytest.fixture
def command(tmp_path: Path) -> Callable[..., str]:
    return lambda *arguments: subprocess.check_output([PROGRAM, *arguments], cwd=tmp_path, text=True)


@pytest.fixture
def interpreter() -> Callable[[str], subprocess.Popen[str]]:
    """Starts a script in a Python that has no scikit-learn, pandas or SciPy, with a fitted `model`."""
    start = """
import gc, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits it as ignored.
sys.modules.update(sklearn=None, pandas=None, scipy=None)
import numpy as np
from surrogate_operator import Regressor, _worker
def processes(): return [worker._process.pid for worker in _worker._all if worker.close.alive]
X = np.random.default_rng(1).random((40, 2))
model = Regressor([(0, 1)] * 2).fit(X, X[:, 0] * X[:, 1])
"""
    environment = os.environ | {"PYTHONPATH": str(Path(surrogate_operator.__file__).parents[1])}
    options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": environment}
    return lambda script: subprocess.Popen([sys.executable, "-c", start + script], **options)
