from collections.abc import Callable

import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from surrogate_operator import Regressor

pytestmark = pytest.mark.filterwarnings("ignore::surrogate_operator.SurrogateWarning")


@parametrize_with_checks([Regressor()])
def test_estimator_checks(
    estimator: Regressor, check: Callable[[Regressor], None], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, the check of array API dispatch skips itself.
    check(estimator)


def test_pipelines_in_worker_processes(runs: pd.DataFrame) -> None:
    pipeline = make_pipeline(StandardScaler(), Regressor())
    assert cross_val_score(pipeline, runs[["a", "b", "c"]], runs.g, cv=2, n_jobs=2).min() > 0.99
