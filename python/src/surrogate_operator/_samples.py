"""The arguments of a fit, as a sample file and the settings that select its columns."""

import io
import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from . import _tables
from ._distributions import declare
from ._tables import Columns


class Samples:
    """The runs of one fit. `inputs` and `outputs` are entries of a SampleSet's lists, by name."""

    def __init__(self, X: Any, y: Any, fields: bool | Mapping[str, str]) -> None:
        self.columns: Columns = {}
        self.inputs: dict[str, dict[str, Any]] = {}
        self.outputs: dict[str, dict[str, Any]] = {}
        self.settings: dict[str, Any] = {}
        self.grams: dict[str, bytes] = {}
        self._add_inputs(X)
        self._add_outputs(y, fields)

    def _add(self, name: str, data: Any) -> None:
        if name in self.columns:
            raise ValueError(f"two of the inputs, outputs, gradients and labels are named {name!r}; rename one")
        self.columns[name] = _tables.column(data, repr(name))

    def _add_inputs(self, X: Any) -> None:
        given = _tables.named(X, "X")
        self.has_names = given is not None
        if given is None:
            points = _tables.matrix(X)
            for count, noun, least in ((points.shape[1], "feature", 1), (len(points), "sample", 2)):
                if count < least:
                    found = f"X has {count} {noun}(s) (shape={points.shape})"
                    raise ValueError(f"{found} while a minimum of {least} is required.")
            given = {f"x{i}": points[:, i] for i in range(points.shape[1])}
        for name, data in given.items():
            self._add(name, data)
            self.inputs[name] = {"name": name}
            values = self.columns[name]
            if values.ndim != 1:
                raise ValueError(f"input {name!r} has the shape {values.shape}; give it one value for each run")
            if values.dtype.kind == "f" and not np.isfinite(values).all():
                row = np.flatnonzero(~np.isfinite(values))[0]
                raise ValueError(f"X[{row}]: input {name!r} is NaN or infinite; fill it in, or drop the run")
            if values.dtype.kind == "U" or str(getattr(data, "dtype", "")) == "category":
                self.inputs[name]["categorical"] = {}
            if values.dtype.kind == "U":
                _check_levels(name, np.unique(values).tolist())

    def _add_outputs(self, y: Any, fields: bool | Mapping[str, str]) -> None:
        if y is None:
            raise ValueError("Regressor requires y to be passed, but the target y is None")
        given = _tables.named(y, "y")
        self.flat = False
        if given is None:
            values, name = _tables.array(y, "y"), getattr(y, "name", None)
            self.flat = values.ndim == 1
            if values.ndim == 2 and fields is not True:
                given = {f"y{k}": values[:, k] for k in range(values.shape[1])}
            else:
                given = {name if isinstance(name, str) else "y": values}
        elif fields is True and all(np.ndim(values) == 1 for values in given.values()):
            fields = {"y": "*"}
        elif isinstance(y, Mapping):
            self.flat = len(y) == 1 and np.ndim(next(iter(y.values()))) == 1
        patterns = dict(fields) if isinstance(fields, Mapping) else {}
        self.output_columns = list(given)
        for name, data in given.items():
            self._add(name, data)
            if self.columns[name].dtype.kind == "U":
                raise ValueError(f"output {name!r} holds text; give numbers, with NaN for a run that failed")
            if field := next((field for field, pattern in patterns.items() if _matches(pattern, name)), None):
                self.outputs[field] = {"name": field, "field": {"columns": patterns[field]}}
            else:
                self.outputs[name] = {"name": name} | ({"field": {}} if self.columns[name].ndim > 1 else {})
        for field in patterns.keys() - self.outputs.keys():
            raise ValueError(f"the field {field!r} has no columns: none of y's matches {patterns[field]!r}")

    def declare_inputs(self, distributions: Mapping[str, Any] | Collection[Any]) -> None:
        if not isinstance(distributions, Mapping):
            if len(distributions) != len(self.inputs):
                raise ValueError(
                    f"inputs lists {len(distributions)} distributions, but X has {len(self.inputs)} inputs"
                )
            distributions = dict(zip(self.inputs, distributions, strict=True))
        for pattern, distribution in _specific_last(distributions):
            for name in _select(self.inputs, pattern, "inputs") if distribution is not None else ():
                self.inputs[name] = {"name": name} | declare(name, distribution)

    def declare_outputs(self, settings: Mapping[str, Mapping[str, Any]]) -> None:
        for pattern, own in _specific_last(settings):
            for name in _select(self.outputs, pattern, "outputs"):
                self.outputs[name] |= own

    def add_grams(self, grams: Mapping[str, Any]) -> None:
        fields = {name: output for name, output in self.outputs.items() if "field" in output}
        for pattern, gram in grams.items():
            content = io.BytesIO()
            if hasattr(gram, "toarray"):
                from scipy.io import mmwrite

                mmwrite(content, gram, precision=17)
            else:
                np.save(content, np.asarray(gram, dtype=np.float64))
            file = f"gram-{len(self.grams) + 1}" + (".mtx" if hasattr(gram, "toarray") else ".npy")
            self.grams[file] = content.getvalue()
            for name in _select(fields, pattern, "grams"):
                fields[name]["field"] = fields[name]["field"] | {"gram": file}

    def add_gradients(self, gradients: Any) -> None:
        """Takes an array of runs, (outputs,) and inputs, or a mapping from some outputs to such arrays."""
        if not isinstance(gradients, Mapping):
            values = _tables.array(gradients, "gradients")
            values = values[:, np.newaxis] if values.ndim == 2 else values
            if values.ndim != 3 or values.shape[1] != len(self.outputs):
                shape = f"(runs, {len(self.outputs)}, {len(self.inputs)})"
                raise ValueError(f"gradients has the shape {np.shape(gradients)}, and must have {shape}")
            gradients = {name: values[:, k] for k, name in enumerate(self.outputs)}
        for pattern, data in gradients.items():
            values = _tables.array(data, "gradients")
            if values.ndim != 2 or values.shape[1] != len(self.inputs):
                shape = f"(runs, {len(self.inputs)})"
                raise ValueError(f"the gradients of {pattern!r} have the shape {values.shape}, and must have {shape}")
            output, *others = _select(self.outputs, pattern, "gradients")
            if others:
                raise ValueError(f"{pattern!r} matches several outputs, and each has gradients of its own")
            self.outputs[output]["gradient"] = f"d({output})/d(*)"
            for i, name in enumerate(self.inputs):
                self._add(f"d({output})/d({name})", values[:, i])

    def add_groups(self, groups: Any) -> None:
        self._add("(group)", np.unique(_tables.column(groups, "groups"), return_inverse=True)[1])
        self.settings["group"] = "(group)"

    def add_fidelity(self, fidelity: Any) -> None:
        """Takes a number for each run. The highest is that of the simulator to predict."""
        values = _tables.column(fidelity, "fidelity")
        if values.dtype.kind == "U" or not np.isfinite(values).all():
            raise ValueError("fidelity must have a number for each run, which is highest for the simulator to predict")
        levels, codes = np.unique(values, return_inverse=True)
        self._add("(fidelity)", codes)
        self.settings["fidelity"] = {"column": "(fidelity)", "target": len(levels) - 1}

    def selection(self) -> dict[str, Any]:
        """Returns the `samples` of a recipe."""
        return self.settings | {"inputs": list(self.inputs.values()), "outputs": list(self.outputs.values())}

    def files(self) -> dict[str, bytes]:
        _tables.check_lengths(self.columns)
        return {"samples.npz": _tables.archive(self.columns)} | self.grams


def in_rows(message: str) -> str:
    """Puts the run's index in place of its line in the sample file, which the caller never sees."""
    return re.sub(r"samples\.npz line (\d+)", lambda match: f"X[{int(match[1]) - 1}]", message)


def _check_levels(name: str, levels: Sequence[str]) -> None:
    """Refuses two levels, such as the versions 1.1 and 1.10, that the program would take for one number."""
    seen: dict[Decimal, str] = {}
    for level in levels:
        if re.fullmatch(r"[-+]?\d+(\.\d*)?", level) and (other := seen.setdefault(Decimal(level), level)) != level:
            raise ValueError(f"input {name!r} has the levels {other!r} and {level!r}, which are one number; rename one")


def _matches(pattern: str, name: str) -> bool:
    """As in a SampleSet, only * and ? are special."""
    return re.fullmatch(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), name) is not None


def _specific_last(by_pattern: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return sorted(by_pattern.items(), key=lambda entry: (not set("*?") & set(entry[0]), len(entry[0])))


def _select(known: Mapping[str, Any], pattern: str, setting: str) -> list[str]:
    found = [pattern] if pattern in known else [name for name in known if _matches(pattern, name)]
    if not found:
        raise ValueError(f"{setting} names {pattern!r}, which is none of {list(known)[:20]}")
    return found
