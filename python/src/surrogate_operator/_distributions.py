"""The distributions of scipy.stats, as those of a SampleSet."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np


def declare(name: str, distribution: Any) -> dict[str, Any]:
    """Returns the settings of an input, given a SampleSet's own, a pair of bounds or a frozen SciPy distribution."""
    if isinstance(distribution, Mapping):
        return dict(distribution)
    if np.shape(distribution) == (2,):
        return {"uniform": {"min": distribution[0], "max": distribution[1]}}
    if hasattr(distribution, "dist") and (settings := _from_scipy(distribution)):
        return settings
    raise ValueError(
        f"the distribution of {name!r} is none that a SampleSet has. Give (min, max), settings such as "
        '{"normal": {"mean": 0, "stdDev": 1}}, or a frozen uniform, loguniform, arcsine, norm, lognorm, truncnorm, '
        "beta, gamma, expon, weibull_min, triang, gumbel_r or randint of scipy.stats; the logarithmic ones with no loc"
    )


def _from_scipy(frozen: Any) -> dict[str, Any] | None:
    names = [*(frozen.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0.0, "scale": 1.0} | dict(zip(names, frozen.args, strict=False)) | frozen.kwds
    *shapes, location, scale = (float(given[name]) for name in names)
    interval = dict(zip(("min", "max"), map(float, frozen.support()), strict=True))
    normal, shifted = {"mean": location, "stdDev": scale}, {"scale": scale, "location": location}
    match frozen.dist.name:
        case "uniform" | "arcsine":
            return {frozen.dist.name: interval}
        case "loguniform" | "reciprocal" if location == 0:
            return {"logUniform": interval}
        case "norm":
            return {"normal": normal}
        case "lognorm" if location == 0:
            return {"logNormal": {"mu": math.log(scale), "sigma": shapes[0]}}
        case "truncnorm":
            # A SampleSet's has two ends. Nine deviations away, an end cuts off less than rounding does.
            low, high = shapes[0], shapes[1]
            low, high = max(low, min(high, 0) - 9), min(high, max(low, 0) + 9)
            return {"truncatedNormal": normal | {"min": location + scale * low, "max": location + scale * high}}
        case "beta":
            return {"beta": {"alpha": shapes[0], "beta": shapes[1]} | interval}
        case "gamma":
            return {"gamma": {"shape": shapes[0]} | shifted}
        case "expon":
            return {"gamma": {"shape": 1} | shifted}
        case "weibull_min":
            return {"weibull": {"shape": shapes[0]} | shifted}
        case "triang":
            return {"triangular": {"mode": location + shapes[0] * scale} | interval}
        case "gumbel_r":
            return {"gumbel": shifted}
        case "randint":
            return {"integer": {end: int(value) for end, value in interval.items()}}
    return None
