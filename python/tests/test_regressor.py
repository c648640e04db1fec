import io
import json
import pickle
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

from surrogate_operator import ExtrapolationWarning, Regressor, SurrogateWarning, load, save_runs
from surrogate_operator._distributions import declare

POINTS = pd.DataFrame(np.random.default_rng(2).uniform(0.1, 0.9, (700, 3)), columns=["a", "b", "c"])


def table(text: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


def test_equals_the_command(runs: pd.DataFrame, model: Regressor, command: Callable[..., str], tmp_path: Path) -> None:
    runs.to_csv(tmp_path / "runs.csv", index=False)
    save_runs(tmp_path / "points.npz", POINTS)
    command("fit", "runs.csv", "--inputs=a,b,c", "--outputs=f,g", "--bounds=0,1", "--out=theirs")
    theirs = table(command("predict", "theirs", "points.npz", "--intervals"))
    assert_array_equal(model.predict(POINTS), theirs[["f", "g"]])
    assert_array_equal(model.predict(POINTS[:1]), theirs[["f", "g"]][:1])
    assert_array_equal(load(tmp_path / "theirs").predict(POINTS), theirs[["f", "g"]])
    assert_array_equal(model.predict_interval(POINTS)[0], theirs[["f_lower", "g_lower"]])
    assert_array_equal(model.suggest(5, seed=3), table(command("suggest", "theirs", "--count=5", "--seed=3")))
    model.save(tmp_path / "ours")
    assert json.loads(command("inspect", "ours", "-o=json")) == model.inspect()
    assert model.bound_.tolist() == [output["error"]["bound"] for output in model.inspect()["outputs"]]


def test_takes_points_in_any_form(model: Regressor) -> None:
    expected = model.predict(POINTS)
    values = POINTS.to_numpy()
    forms = [values, np.asfortranarray(values), values.tolist(), values.astype(object), POINTS.to_records(index=False)]
    for points in [*forms, POINTS[["c", "a", "b"]].assign(note="text"), POINTS.to_dict("list")]:
        assert_array_equal(model.predict(points), expected)
    assert_array_equal(model.predict(POINTS.iloc[0].to_dict()), expected[:1])
    assert model.predict(values[:0]).shape == (0, 2)
    many = np.tile(values, (600, 1))  # Three times what one request carries.
    assert_array_equal(model.predict(many), np.tile(expected, (600, 1)))
    many[400_000, 1] = np.inf
    with pytest.raises(ValueError, match=r'X\[400000\]: input "b" is \+inf'):
        model.predict(many)


def test_derivatives_and_deviations(model: Regressor) -> None:
    gradient = model.gradient(POINTS)
    assert gradient.shape == (700, 2, 3)
    assert_allclose(gradient[:, 0], np.column_stack([np.ones(700), 4 * POINTS.b, np.zeros(700)]), atol=1e-5)
    mean, deviation = model.predict(POINTS, return_std=True)
    low, high = model.predict_interval(POINTS)
    assert_array_equal(mean, model.predict(POINTS))
    assert (deviation[:, 1] > 0).all() and (low <= mean).all() and (mean <= high).all()


def test_analyses(model: Regressor) -> None:
    variance = 1 / 12 + 16 / 45
    assert model.moments("f")["mean"] == pytest.approx(7 / 6, rel=1e-3)
    assert model.moments()["f"]["variance"] == pytest.approx(variance, rel=1e-3)
    assert model.sobol("f")["first"] == pytest.approx(
        {"a": 1 / 12 / variance, "b": 16 / 45 / variance, "c": 0}, abs=1e-3
    )
    under_one = 2 / 3 / 2**0.5
    assert model.probability("f", above=1)["probability"] == pytest.approx(1 - under_one, abs=2e-3)
    assert model.probability("f", below=1)["probability"] == pytest.approx(under_one, abs=2e-3)
    assert model.moments("f", points=POINTS)["mean"] == pytest.approx((POINTS.a + 2 * POINTS.b**2).mean(), rel=1e-4)
    assert model.quantile(under_one, "f")["value"] == pytest.approx(1, abs=5e-3)


def test_pickles_as_the_artifact(model: Regressor, tmp_path: Path) -> None:
    model.save(tmp_path)
    pickled = pickle.dumps(model)
    assert all(file.read_bytes() in pickled for file in tmp_path.iterdir())
    assert_array_equal(pickle.loads(pickled).predict(POINTS), model.predict(POINTS))
    with pytest.raises(ValueError, match="checksum"):
        pickle.loads(pickled.replace(b"PK\x03\x04", b"PK\x03\x05"))


def test_shows_its_report(model: Regressor) -> None:
    page = model._repr_mimebundle_()["text/html"]
    assert page.startswith("<iframe sandbox") and page.count("<") == 2 and "&lt;svg" in page
    assert Regressor()._repr_mimebundle_() == {"text/plain": "Regressor()"}


def test_fields_keep_the_order_of_y(runs: pd.DataFrame) -> None:
    X, y = runs[["a", "b"]], pd.DataFrame({"u_0": runs.a, "drag": runs.f, "u_1": runs.a * runs.b})
    model = Regressor(fields={"u": "u_*"}, grams={"u": sparse.diags([1.0, 4.0])}).fit(X, y)
    assert (model.output_names_, model.columns_) == (["u", "drag"], ["u_0", "drag", "u_1"])
    assert_allclose(model.predict(X), y, atol=1e-5)
    assert model.moments("u")["mean"].shape == model.quantile(0.5, "u")["value"].shape == (2,)
    whole = Regressor(fields=True)
    for regressor, values in [(whole, y), (whole, y.values), (whole, y.to_dict("list")), (Regressor(), {"y": y})]:
        assert_allclose(regressor.fit(X, values).predict(X), y, atol=1e-5)
        assert regressor.output_names_ == ["y"]


def test_frames_keep_their_categories(runs: pd.DataFrame, command: Callable[..., str], tmp_path: Path) -> None:
    material = pd.Categorical(np.resize(["steel", "brass", "=oak"], 60), categories=["steel", "=oak", "brass"])
    X = runs[["a"]].assign(material=material, mesh=pd.Categorical(np.repeat([30, 10, 20], 20)), fins=np.arange(60) // 2)
    y = X.a * np.resize([1, 5, 2], 60) + np.repeat([1, 3, 0], 20) + X.fins / 30
    with warnings.catch_warnings(action="ignore", category=SurrogateWarning):
        model = Regressor({"a": (0, 1)}).fit(X, y)
        model.save(tmp_path / "model")
        X.to_csv(tmp_path / "points.csv", index=False)
        expected = table(command("predict", "model", "points.csv")).y
        for points in (X, X.to_numpy(), X.to_numpy().tolist(), X.astype({"material": str, "mesh": int})):
            assert_array_equal(model.predict(points), expected)
        assert_allclose(expected, y, atol=0.05)
        assert model.extrapolates(X[:1].assign(material="glass")).all()
    with pytest.raises(ValueError, match="'material' has a missing"):
        model.predict(X[:2].assign(material=["steel", None]))
    suggested = model.suggest(12, pending=X[:0])
    assert suggested.dtypes.to_dict() == X.dtypes.to_dict() and suggested.notna().all(axis=None)
    assert set(load(tmp_path / "model").suggest(12)["material"]) <= set(material)


def test_gradients_groups_and_fidelities_reach_the_fit(runs: pd.DataFrame) -> None:
    X, y = runs[["a", "b"]], np.sin(4 * runs.a) * np.exp(runs.b)
    slopes = np.column_stack([4 * np.cos(4 * runs.a) * np.exp(runs.b), y])
    with warnings.catch_warnings(action="ignore", category=SurrogateWarning):
        assert Regressor().fit(X, runs.f, groups=np.arange(60) % 5).bound_ != Regressor().fit(X, runs.f).bound_
        coarse = np.arange(60) % 2 == 0
        model = Regressor().fit(X, runs.f + 10 * coarse, fidelity=np.where(coarse, 16, 64))
        assert_allclose(model.predict([[0.5, 0.5]]), 1, atol=0.01)
        sloped, plain = (Regressor([(0, 1)] * 2).fit(X[:8], y[:8], gradients=given) for given in (slopes[:8], None))
        assert np.std(sloped.predict(X) - y) < np.std(plain.predict(X) - y) / 2


def test_a_constant_input_keeps_its_place(runs: pd.DataFrame) -> None:
    X = runs[["a", "c", "b"]].assign(c=7.0)
    with pytest.warns(SurrogateWarning, match="c") as caught:
        model = Regressor().fit(X, runs.f)
    assert caught[0].filename == __file__
    assert_allclose(model.predict([[0.5, 7, 0.25]]), [0.625], atol=1e-6)
    assert_allclose(model.predict({"a": 0.5, "b": 0.25}), [0.625], atol=1e-6)
    assert_allclose(model.gradient([[0.5, 7, 0.25]]), [[1, 0, 1]], atol=1e-5)
    assert model.extrapolates([[0.5, 7, 0.25], [0.5, 8, 0.25], [9, 7, 0.25]]).tolist() == [False, True, True]
    assert model.suggest(2).c.tolist() == [7, 7]
    with pytest.warns(ExtrapolationWarning):
        model.predict([[9, 7, 0.25]])


@pytest.mark.parametrize("missing", ["nan", "masked", "nullable"])
def test_a_missing_value_is_a_failed_run(runs: pd.DataFrame, missing: str) -> None:
    failed = np.arange(60) < 2
    y = {
        "nan": runs.f.mask(failed),
        "masked": np.ma.array(runs.f.mask(failed, 9.97e36), mask=failed),
        "nullable": runs.f.astype("Float64").mask(failed),
    }[missing]
    with pytest.warns(SurrogateWarning, match="2 of 60"):
        assert Regressor().fit(runs[["a", "b"]], y).bound_ < 1e-4


@pytest.mark.parametrize(
    "distribution",
    [
        stats.uniform(1, 2),
        stats.loguniform(1, 100),
        stats.arcsine(scale=3),
        stats.norm(1, 2),
        stats.lognorm(0.3, scale=2),
        stats.truncnorm(-1, np.inf, loc=3, scale=2),
        stats.beta(2, 5, 1, 2),
        stats.gamma(3, 1, 2),
        stats.expon(1, 2),
        stats.weibull_min(c=2, scale=3),
        stats.triang(0.25, 1, 4),
        stats.gumbel_r(1, 2),
    ],
    ids=lambda distribution: distribution.dist.name,
)
def test_scipy_distributions_mean_the_same(distribution: Any, command: Callable[..., str], tmp_path: Path) -> None:
    spec = {"inputs": [{"name": "x"} | declare("x", distribution)], "outputs": [{"name": "y"}]}
    manifest = {"apiVersion": "surrogate.dev/v1alpha1", "kind": "SampleSet", "metadata": {"name": "s"}, "spec": spec}
    (tmp_path / "set.json").write_text(json.dumps(manifest))
    # A Latin hypercube has one point between each two of the program's quantiles.
    drawn = table(command("suggest", "-f", "set.json", "--count=200")).x
    assert np.floor(200 * distribution.cdf(np.sort(drawn))).tolist() == list(range(200))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"inputs": {"z": (0, 1)}}, "inputs names 'z'"),
        ({"inputs": {"a": (0, 0.5)}}, "outside"),
        ({"inputs": {"a": stats.cauchy()}}, "distribution of 'a'"),
        ({"inputs": {"a": {"unifrom": {}}}}, "unknown field.*unifrom"),
        ({"inputs": {"a": {"normal": {"stdDev": 1}}}}, "mean is required"),
        ({"method": "Best"}, "Best"),
        ({"confidence": 95}, "confidence"),
        ({"fields": {"u": "u_*"}}, "the field 'u' has no columns"),
        ({"recipe": {"pruning": {"maxTerms": "few"}}}, "maxTerms must be a whole number"),
    ],
)
def test_bad_settings(runs: pd.DataFrame, settings: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        Regressor(**settings).fit(runs[["a", "b"]], runs.f)


def test_bad_arguments(runs: pd.DataFrame, model: Regressor, tmp_path: Path) -> None:
    (tmp_path / "model.json").write_text("the user's own")
    cases: list[tuple[Callable[[], object], type[Exception], str]] = [
        (lambda: Regressor().fit(runs[["a"]], runs.f[:9]), ValueError, "'a' has 60 rows, but 'f' has 9"),
        (lambda: Regressor().fit(runs, runs.f), ValueError, "named 'f'"),
        (lambda: Regressor().sobol(), ValueError, "not fitted"),
        (lambda: model.predict(POINTS[["a", "b"]]), ValueError, "no column for the input 'c'"),
        (lambda: model.predict(POINTS.assign(a="steel")), ValueError, "'a' holds text"),
        (lambda: model.quantile(95), ValueError, "write 95% as 0.95"),
        (lambda: model.quantile([0.1, 0.9]), ValueError, "one number"),  # type: ignore[arg-type]
        (lambda: Regressor().fit(runs[["a"]], runs.f.where(runs.index < 2)), ValueError, r"the first at X\[2\]"),
        (lambda: Regressor().fit({"version": ["1.1", "1.10"] * 30}, runs.f), ValueError, "one number"),
        (lambda: model.suggest(0), ValueError, "the count is 0"),
        (lambda: model.sobol("h"), ValueError, "no output 'h'"),
        (lambda: model.save(tmp_path), OSError, "model.json exists"),
        (lambda: load(tmp_path / "absent"), OSError, "does not exist"),
    ]
    for call, kind, message in cases:
        with pytest.raises(kind, match=message):
            call()


def test_names_and_bounds_as_a_script_has_them(runs: pd.DataFrame) -> None:
    X, y = runs[["a", "b"]].set_axis([" a", "b\n(mm)"], axis=1), runs.f.rename("f ")
    slopes = np.column_stack([np.ones(60), 4 * runs.b])
    model = Regressor(np.array([[0, 1], [0, 1]])).fit(X, y, gradients=slopes)
    assert model.manifest_["outputs"][0]["derivatives"] == 120
    assert list(model.sobol("f ")["first"]) == list(X)
    assert model.moments(points=X)["mean"] == pytest.approx(y.mean())


def test_padded_levels_are_the_levels() -> None:
    a, padded = np.linspace(0, 1, 40) ** 2, np.resize([b"steel", b"alu  "], 40)
    X = pd.DataFrame({"a": a, "material": padded.astype(object)})
    y = a + 5 * (padded != b"steel")
    with warnings.catch_warnings(action="ignore", category=SurrogateWarning):
        assert_allclose(Regressor().fit(X, y).predict(X), y, atol=1e-3)


def test_one_text_among_numbers_is_refused(runs: pd.DataFrame) -> None:
    X = runs[["a"]].astype(object)
    X.iloc[3, 0] = "1.5 mm"
    with pytest.raises(ValueError, match="mixes numbers with text"):
        Regressor().fit(X, runs.a)
