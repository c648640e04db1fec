"""Judges the prediction intervals and deviations of a scalar at a draw's fresh points."""

import math
from typing import NamedTuple

import numpy as np
from problem import Array, Draw
from product import Result

FLAGS = ("--sd", "--intervals")


class Quality(NamedTuple):
    """The shares of values that are within their intervals, and what the deviation gains over one width."""

    covered: float
    furthest_covered: float
    crps_ratio: float


def crps(misses: Array, deviation: Array | float) -> float:
    """The mean continuous ranked probability score of normal forecasts. Lower is better."""
    width = np.maximum(deviation, 1e-100)
    z = misses / width
    density = np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
    return float(np.mean(misses * np.vectorize(math.erf)(z / math.sqrt(2)) + width * (2 * density - math.pi**-0.5)))


def judge(result: Result, draw: Draw) -> Quality:
    """The furthest tenth is by the distance to the nearest sample. The one width is the cross-validated error."""
    observed, columns, error = draw.truth + draw.fresh_noise, result.columns, result.manifest["error"]
    inside = (columns["f1_lower"] <= observed) & (observed <= columns["f1_upper"])
    distance = np.array([((draw.points - point) ** 2).sum(axis=1).min() for point in draw.fresh])
    misses = observed - columns["f1"]
    return Quality(
        inside.mean(),
        inside[distance >= np.quantile(distance, 0.9)].mean(),
        crps(misses, error["estimate"] * error["spread"]) / crps(misses, columns["f1_sd"]),
    )
