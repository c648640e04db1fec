"""The estimator."""

import copy
import csv
import html
import io
import json
import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _tables
from ._base import Base, NotFittedError
from ._model import Model
from ._samples import Samples, in_rows
from ._warnings import warn
from ._worker import borrow, reach

Floats = NDArray[np.float64]
Location = str | os.PathLike[str]


class Regressor(Base):
    """A model of a simulator, with a bound on its error. It is a scikit-learn regressor.

    Parameters
    ----------
    inputs : dict, list or array, optional
        The inputs' distributions, by name or pattern, or one for each column. Each is `(min, max)`, a frozen
        distribution of `scipy.stats`, or a SampleSet's settings such as `{"categorical": {}}`. The others are found
        from the samples. An array's columns are named x0, x1 and so on.
    outputs : dict, optional
        A SampleSet's settings for outputs, by name or pattern, as in `{"y": {"limits": {"min": 0}}}`.
        An array's columns are named y0, y1 and so on, or y if it has one axis or is a field.
    fields : bool or dict
        True makes all of y one field. `{"u": "u_*"}` makes one of the columns that match.
    grams : dict, optional
        The Gram matrices of fields, by name: dense, sparse, or a weight for each value.
    correlations : dict, optional
        Rank correlations, as in `{("a", "b"): 0.5}`.
    method, transform_output : str, optional
        A Surrogate's `fit.method` and `fit.transform`, such as "Kriging" and "Log".
    confidence : float
        The level of the bound and of the intervals.
    recipe : dict, optional
        Any other settings, in the form of `manifest_["recipe"]`, as in `{"pruning": {"maxTerms": 40}}`.

    Attributes
    ----------
    bound_, error_ : float, or an array with an entry for each output
        The bound on the root-mean-square error, and its estimate, over the output's standard deviation.
        NaN where there is none.
    manifest_ : dict
        The artifact's manifest.json.
    input_names_, output_names_, columns_ : list of str
        The inputs, the outputs, and the columns of a prediction, where a field has many.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    columns_: list[str]
    # The index of each of y's columns among the artifact's, if they differ, and the types of X if it was a frame.
    _order: list[int] | None
    _dtypes: dict[str, Any] | None

    def __init__(
        self,
        inputs: Mapping[str, Any] | Collection[Any] | None = None,
        *,
        outputs: Mapping[str, Mapping[str, Any]] | None = None,
        fields: bool | Mapping[str, str] = False,
        grams: Mapping[str, Any] | None = None,
        correlations: Mapping[tuple[str, str], float] | None = None,
        method: str | None = None,
        transform_output: str | None = None,
        confidence: float = 0.95,
        recipe: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        self.inputs = inputs
        self.outputs = outputs
        self.fields = fields
        self.grams = grams
        self.correlations = correlations
        self.method = method
        self.transform_output = transform_output
        self.confidence = confidence
        self.recipe = recipe

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: ArrayLike | None = None,
        gradients: Any = None,
        fidelity: ArrayLike | None = None,
    ) -> "Regressor":
        """Fits the runs, which are rows. A NaN in y is a run that failed.

        X and y are arrays, data frames, or mappings from names to arrays. In a mapping, an output with more than
        one axis is a field. Runs with the same value of `groups` are held out together. `gradients` has the shape
        that `gradient` returns, or maps outputs to theirs. `fidelity` numbers versions of the simulator, and the
        highest is the one to predict.
        """
        samples = Samples(X, y, self.fields)
        samples.declare_inputs({} if self.inputs is None else self.inputs)
        samples.declare_outputs(self.outputs or {})
        samples.add_grams(self.grams or {})
        if gradients is not None:
            samples.add_gradients(gradients)
        if groups is not None:
            samples.add_groups(groups)
        if fidelity is not None:
            samples.add_fidelity(fidelity)
        request, files = {"op": "fit", "settings": self._settings(samples)}, samples.files()
        with borrow() as worker:
            try:
                reply = worker.call(request, files)
            except ValueError as error:
                raise ValueError(in_rows(str(error))) from None
        self._adopt(Model(reply.files), list(samples.inputs), samples.has_names, samples.flat)
        # A field's columns are side by side in the artifact, wherever they were in y.
        if sorted(samples.output_columns) == sorted(self.columns_) and samples.output_columns != self.columns_:
            indices = {name: k for k, name in enumerate(self.columns_)}
            self._order, self.columns_ = [indices[name] for name in samples.output_columns], samples.output_columns
        self._text |= {name for name in samples.inputs if samples.columns[name].dtype.kind == "U"}
        if samples.has_names and type(X).__module__.startswith("pandas"):
            self._dtypes = dict(X.dtypes)
        warn(map(in_rows, reply.warnings))
        return self

    def _settings(self, samples: Samples) -> dict[str, Any]:
        if not self.confidence > 0:
            raise ValueError(f"confidence is {self.confidence}, and must be a level such as 0.95")
        fit = {name: value for name, value in (("method", self.method), ("transform", self.transform_output)) if value}
        selection = samples.selection()
        if self.correlations:
            selection["correlations"] = [{"inputs": pair, "rank": rank} for pair, rank in self.correlations.items()]
        given = dict(self.recipe or {})
        merged = {"fit": {**given.get("fit", {}), **fit}, "samples": {**given.get("samples", {}), **selection}}
        return {"confidence": self.confidence} | given | merged

    def _adopt(self, model: Model, input_names: list[str], has_names: bool, flat: bool) -> None:
        self._model, self._flat = model, flat
        self._order = self._dtypes = None
        self._text = {input_names[model.indices[i]] for i, levels in model.levels.items() if not _are_numbers(levels)}
        self.manifest_ = copy.deepcopy(model.manifest)
        self.input_names_, self.n_features_in_, self.columns_ = input_names, len(input_names), list(model.columns)
        self.output_names_: list[str] = [output["name"] for output in model.manifest["outputs"]]
        self.__dict__.pop("feature_names_in_", None)
        if has_names:
            self.feature_names_in_ = np.array(input_names, dtype=object)
        errors = [output["error"] for output in model.manifest["outputs"]]
        bounds, estimates = ([float(error.get(key, "nan")) for error in errors] for key in ("bound", "estimate"))
        self.bound_: Any = bounds[0] if len(errors) == 1 else np.array(bounds)
        self.error_: Any = estimates[0] if len(errors) == 1 else np.array(estimates)

    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise NotFittedError("This Regressor is not fitted yet; call fit, or use load.")
        return self._model

    def _points(self, X: Any) -> NDArray[Any] | list[NDArray[Any]]:
        """Returns a matrix, or a column for each input. Columns are found by name if the samples had names."""
        model, given = self._fitted(), _tables.named(X, "X")
        if given is None or (not hasattr(self, "feature_names_in_") and _tables.is_frame(X)):
            points = _tables.matrix(X)
            if points.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {points.shape[1]} features, but Regressor is expecting {self.n_features_in_} features "
                    f"as input: {', '.join(self.input_names_[:20])}"
                )
            return points
        for name in (self.input_names_[i] for i in model.indices[: model.varying]):
            if name not in given:
                raise ValueError(f"X has no column for the input {name!r}; it has {list(given)[:20]}")
        # One value stands for a column of it, and an input that never varied needs none.
        columns = [np.atleast_1d(_tables.column(given.get(name, np.nan), repr(name))) for name in self.input_names_]
        longer = {name: values for name, values in zip(self.input_names_, columns, strict=True) if values.shape != (1,)}
        for name, values in longer.items():
            if values.ndim != 1:
                raise ValueError(f"input {name!r} has the shape {values.shape}; give it one value for each point")
        rows = _tables.check_lengths(longer) if longer else 1
        return [np.broadcast_to(values, rows) for values in columns]

    def _shape(self, values: Floats) -> Floats:
        """Gives results, with a row for each point and a column for each value, the form that y had."""
        if self._flat:
            return values[:, 0]
        return values if self._order is None else values[:, self._order]

    def _uncertain(self, X: Any) -> list[Floats]:
        shapes = [(len(self._fitted().columns),)] * 4
        return [self._shape(values) for values in self._model.evaluate("uncertain", self._points(X), shapes, float)]

    @overload
    def predict(self, X: Any, return_std: Literal[False] = False) -> Floats: ...
    @overload
    def predict(self, X: Any, return_std: Literal[True]) -> tuple[Floats, Floats]: ...
    def predict(self, X: Any, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """Returns the predictions at the points, and with `return_std` the deviation of a fresh run about each.

        Deviations and intervals are NaN for an output with no bound.
        """
        if return_std:
            mean, deviation, _, _ = self._uncertain(X)
            return mean, deviation
        points = self._points(X)
        return self._shape(self._model.evaluate("predict", points, [(len(self.columns_),)], float)[0])

    def predict_interval(self, X: Any) -> tuple[Floats, Floats]:
        """Returns the ends of the intervals that hold a fresh run, at the model's confidence level."""
        _, _, low, high = self._uncertain(X)
        return low, high

    def gradient(self, X: Any) -> Floats:
        """Returns the exact derivatives of the predictions, with a last axis for the inputs."""
        points, model = self._points(X), self._model
        (found,) = model.evaluate("gradient", points, [(len(self.columns_), model.varying)], float)
        derivatives = np.zeros((*found.shape[:2], self.n_features_in_))
        derivatives[..., model.indices[: model.varying]] = found
        return self._shape(derivatives)

    def extrapolates(self, X: Any) -> NDArray[np.bool_]:
        """Returns whether each point is where the error bound does not hold."""
        points = self._points(X)
        return self._model.evaluate("extrapolates", points, [()], bool)[0]

    def _table(self, X: Any) -> _tables.Columns:
        points = self._points(X)
        columns = points if isinstance(points, list) else [_tables.column(values, "X") for values in points.T]
        return dict(zip(self._model.names, columns, strict=True))

    def inspect(
        self, *, quantiles: ArrayLike = (), above: ArrayLike = (), below: ArrayLike = (), points: Any = None
    ) -> dict[str, Any]:
        """Returns what `surrogate inspect -o json` prints. `points` is a sample of the inputs to analyse over."""
        lists = {"quantiles": quantiles, "exceeds": above, "below": below}
        flags = {flag: ",".join(repr(float(x)) for x in np.ravel(values)) or None for flag, values in lists.items()}
        tables = {} if points is None else {"points": self._table(points)}
        return dict(json.loads(self._fitted().command("inspect", flags | {"output": "json"}, tables)))

    def _summaries(self, output: str | None, **options: Any) -> dict[str, dict[str, Any]]:
        self._fitted()
        if output is not None and output not in self.output_names_:
            raise ValueError(f"the model has no output {output!r}; it has {self.output_names_[:20]}")
        summaries = {s["name"]: s for s in self.inspect(**options)["outputs"] if output in (None, s["name"])}
        warn(f"{name}: {s['errorsAssume']}" for name, s in summaries.items() if "errorsAssume" in s)
        return summaries

    def moments(self, output: str | None = None, *, points: Any = None) -> dict[str, Any]:
        """Returns `mean` and `variance` under the inputs' distribution, with `meanError` and `varianceError`.

        The errors are 95% half-widths. A field's figures are arrays. Like the other analyses, this answers
        for the one output that is named or that there is, and otherwise with a dict by output.
        """
        keys = ("mean", "meanError", "variance", "varianceError")
        summaries = self._summaries(output, points=points)
        return _one_or_all({name: {key: _with_arrays(s)[key] for key in keys} for name, s in summaries.items()})

    def sobol(self, output: str | None = None) -> dict[str, Any]:
        """Returns the `first` and `total` Sobol indices by input, and the largest `pairs`.

        `firstError` and `totalError` are 95% half-widths.
        Where they would have no meaning, the result is empty, and a warning says why.
        """
        summaries = self._summaries(output)
        warn(f"{name} has no Sobol indices. {s['sobolWithheld']}" for name, s in summaries.items() if "sobol" not in s)
        return _one_or_all({name: s.get("sobol", {}) for name, s in summaries.items()})

    def probability(
        self, output: str | None = None, *, above: float | None = None, below: float | None = None, points: Any = None
    ) -> dict[str, Any]:
        """Returns the `probability` that an output is above or below a threshold, and its 95% `error`."""
        if (above is None) == (below is None):
            raise ValueError("give one threshold, as above or as below")
        if above is not None:
            return self._figure("exceedances", output, above=above, points=points)
        return self._figure("below", output, below=below, points=points)

    def quantile(self, probability: float, output: str | None = None, *, points: Any = None) -> dict[str, Any]:
        """Returns the `value` that an output stays at or below with this probability, and its 95% `error`."""
        return self._figure("quantiles", output, quantiles=probability, points=points)

    def _figure(self, key: str, output: str | None, **options: Any) -> dict[str, Any]:
        if any(np.size(value) != 1 for name, value in options.items() if name != "points"):
            raise ValueError("give one number; inspect takes several")
        figures = {name: s[key][0] for name, s in self._summaries(output, **options).items()}
        warn(f"{name}: {figure['withheld']}" for name, figure in figures.items() if "withheld" in figure)
        return _one_or_all({name: _with_arrays(figure) for name, figure in figures.items()})

    def suggest(
        self,
        count: int,
        *,
        outputs: str | Sequence[str] = (),
        above: float | None = None,
        below: float | None = None,
        pending: Any = None,
        random_share: float | None = None,
        seed: int = 0,
    ) -> Any:
        """Returns the points to simulate next: as an array or a data frame if X was one, and otherwise as a dict.

        They lower the error of `outputs`, or with `above` or `below` that of the probability of passing that
        threshold. `pending` are points that are already running. Run the values as they are, since their digits tell
        the next fit which points were designed.
        """
        model, names = self._fitted(), io.StringIO()
        csv.writer(names, lineterminator="").writerow([outputs] if isinstance(outputs, str) else outputs)
        flags = {"count": count, "outputs": names.getvalue() or None, "above": above, "below": below}
        tables = {} if pending is None or len(pending) == 0 else {"pending": self._table(pending)}
        printed = model.command("suggest", flags | {"random-share": random_share, "seed": seed}, tables)
        _, *rows = csv.reader(io.StringIO(printed))
        columns = {
            name: _text(cells) if name in self._text else np.array(cells, dtype=np.float64)
            for name, cells in zip(self.input_names_, zip(*rows, strict=True), strict=True)
        }
        if self._dtypes is not None:
            return _frame(columns, self._dtypes)
        if hasattr(self, "feature_names_in_"):
            return columns
        has_text = any(values.dtype.kind == "U" for values in columns.values())
        return np.column_stack([values.astype(object if has_text else np.float64) for values in columns.values()])

    def save(self, location: Location) -> None:
        """Writes the artifact to a folder or an s3:// URL, as `surrogate fit --out` does."""
        reach("save", location, self._fitted().files)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """Shows the report in a notebook. A frame keeps its styles to itself."""
        shown = {"text/plain": repr(self)}
        if hasattr(self, "_model") and (report := self._model.files.get("report.html")):
            frame = 'sandbox title="The model\'s report" style="width: 100%; height: 45em; border: 0"'
            shown["text/html"] = f'<iframe {frame} srcdoc="{html.escape(report.decode())}"></iframe>'
        return shown


def load(location: Location) -> Regressor:
    """Opens a model's folder, a revision in a bucket, or a Surrogate's folder there, for its current revision.

    The endpoint and the credentials come from the same AWS_* variables and files as the command's.
    """
    reply = reach("load", location)
    model, regressor = Model(reply.files), Regressor()
    regressor._adopt(model, list(model.names), has_names=True, flat=len(model.columns) == 1)
    warn(reply.warnings)
    return regressor


def save_runs(location: Location, runs: Any) -> None:
    """Writes runs to a .npz file or an s3:// URL, where a SampleSet or `surrogate fit` can read them.

    `runs` is a data frame, or a mapping from names to arrays with a row for each run.
    """
    given = _tables.named(runs, "runs")
    if not given:
        raise ValueError("runs has no named columns; give a data frame, or a mapping from names to arrays")
    if not os.fspath(location).endswith(".npz"):
        raise ValueError(f"{os.fspath(location)} must end in .npz, for a SampleSet to find it")
    columns = {name: _tables.column(values, repr(name)) for name, values in given.items()}
    _tables.check_lengths(columns)
    reach("put", location, {"runs.npz": _tables.archive(columns)})


def _one_or_all(by_output: dict[str, dict[str, Any]]) -> dict[str, Any]:
    return next(iter(by_output.values())) if len(by_output) == 1 else by_output


def _with_arrays(figure: dict[str, Any]) -> dict[str, Any]:
    """Puts a field's figure for each of its values, such as meanField, in the place of a scalar's."""
    arrays = {key.removesuffix("Field"): np.array(value) for key, value in figure.items() if key.endswith("Field")}
    return {key: value for key, value in figure.items() if not key.endswith("Field")} | arrays


def _text(cells: Sequence[str]) -> NDArray[np.str_]:
    """Drops the apostrophe that keeps a spreadsheet from taking a level for a formula."""
    return np.array([re.sub(r"^'(?=[-=+@])", "", cell) for cell in cells])


def _are_numbers(levels: Sequence[str]) -> bool:
    try:
        np.array(levels, dtype=np.float64)
    except ValueError:
        return False
    return True


def _frame(columns: _tables.Columns, dtypes: Mapping[str, Any]) -> Any:
    """Returns a data frame with the samples' types, where those keep every value."""
    import pandas

    frame = pandas.DataFrame(columns)
    for name, dtype in dtypes.items():
        if isinstance(dtype, pandas.CategoricalDtype):
            # A level that was declared need not be among the samples' categories.
            dtype = pandas.CategoricalDtype([*dtype.categories, *sorted(set(frame[name]) - set(dtype.categories))])
        if (typed := frame[name].astype(dtype)).tolist() == frame[name].tolist():
            frame[name] = typed
    return frame
