"""Evaluates a stored model with NumPy alone. The steps are those of docs/artifacts.md."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Json = dict[str, Any]

UNBOUNDED = (-np.inf, np.inf)


def coordinates(x: Array, entry: Json) -> list[Array]:
    """Step 1: the coordinates of one input, whose entry in the manifest is given."""
    if "categorical" not in entry.get("law", {}):
        return [((np.log(x) if entry.get("log") else x) - entry["center"]) / entry["scale"]]
    seen, weights = entry["empirical"]["values"], entry["empirical"]["weights"]
    t = [2 * np.where(np.isin(x, seen), x == level, w / sum(weights)) - 1 for level, w in zip(seen, weights)]
    return t[1:] if len(t) == 2 else t


def polynomial(variable: Json, degree: int, t: Array) -> Array:
    """Steps 2 and 3: a variable's polynomial of one degree."""
    z = np.dot(variable["weights"], t[variable["inputs"]]).clip(*variable.get("clamp", UNBOUNDED))
    if k := variable.get("bend"):
        inside = z.clip(variable["min"], variable["max"])
        z = np.log1p(k * inside) / k + (z - inside) / (1 + k * inside)
    a, b = variable["family"]["a"], variable["family"]["b"]
    p, below = np.ones_like(z), np.zeros_like(z)
    for n in range(degree):
        p, below = ((z - a[n]) * p - below) / b[n], b[n] * p
    return p


def undo(v: Array, transform: Json) -> Array:
    """Step 5: the inverse of an output's transform."""
    if transform["kind"] not in ("Log", "Reciprocal"):
        return v
    v = v.clip(transform.get("min", 0), transform.get("max", 0))
    return transform.get("shift", 0) + transform["sign"] * (np.exp(v) if transform["kind"] == "Log" else 1 / v)


def warp(feature: Json, t: Array) -> Array:
    """The position of each point along one of a kernel's features, in units of its length scale."""
    s = np.dot(feature["weights"], t[feature["inputs"]])
    u = feature.get("offset", 0) + feature["slope"] * s
    u += sum(k["height"] * np.hypot(s - k["at"], k["width"]) for k in feature.get("hinges", []))
    u += sum(k["height"] * np.tanh((s - k["at"]) / k["width"]) for k in feature.get("steps", []))
    return u.clip(-350, 350) if "share" in feature else u


def correlations(kernel: Json, t: Array, centres: Array) -> Array:
    """Step 6: a Matérn 3/2 factor for each feature with a share, times a radial kernel over the others."""
    product, square = np.ones(1), np.zeros(1)
    for feature in kernel["features"]:
        r = abs(warp(feature, t)[:, None] - warp(feature, centres.T))
        if share := feature.get("share"):
            product = product * (1 - share + share * (1 + r) * np.exp(-r))
        else:
            square = square + r * r
    r = np.sqrt(square)
    return product * (np.exp(-square / 6) if kernel.get("gaussian") else (1 + r + square / 3) * np.exp(-r))


def evaluate(folder: str, x: Array, k: int = 0) -> Array:
    """Returns output k at each row of x, whose columns are the manifest's inputs."""
    manifest = json.loads(Path(folder, "manifest.json").read_bytes())
    if manifest["format"] > 2:
        raise NotImplementedError(f"{folder} has format {manifest['format']}, which is newer than this program")
    paths = {name: Path(folder, file["key"]) for name, file in manifest["files"].items()}
    structure, arrays = json.loads(paths["model.json"].read_bytes()), np.load(paths["model.npz"])
    output, aliases = structure["outputs"][k], structure.get("aliases", {})
    blend = output.get("blend", {"constant": 0, "polynomial": 1})
    if f"{k}/layers/0/starts" in arrays or any("motion" in kernel for kernel in blend.get("kernels", [])):
        raise NotImplementedError(f"output {k} of {folder} is a network or has a moving front; use its model.onnx")

    t = np.vstack([coordinates(column, entry) for column, entry in zip(x.T, manifest["inputs"])])
    coefficients = arrays.get(f"{k}/coefficients", np.zeros((1, 1)))
    terms = np.ones((len(coefficients), len(x)))
    for term, variable, degree in arrays.get(f"{k}/factors", []):
        terms[term] *= polynomial(output["variables"][variable], degree, t)
    y = blend["constant"] + blend["polynomial"] * undo(terms.T @ coefficients, output["transform"])
    for i, kernel in enumerate(blend.get("kernels", [])):
        names = [f"{k}/kernels/{i}/{name}" for name in ("centres", "coefficients")]
        centres, weights = (arrays[aliases.get(name, name)] for name in names)
        v = undo(kernel["mean"] + correlations(kernel, t, centres) @ weights.T, kernel["transform"])
        y += kernel["weight"] * v.clip(*kernel.get("clamp", UNBOUNDED))
    if f"{k}/offset" in arrays:
        y = arrays[f"{k}/offset"] + y @ arrays.get(f"{k}/modes", np.zeros((1, 1)))
    limits = output.get("limits", {})
    return y.clip(limits.get("min", -np.inf), limits.get("max", np.inf))
