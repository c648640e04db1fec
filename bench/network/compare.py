"""Fits each standard problem as a polynomial and as a network of each activation.

    python bench/network/compare.py BINARY [--method METHOD] [--large] [PROBLEM...]

It prints each network's error on fresh points and its processor time, over the
polynomial's. It fails if an error is more than 1.1 times the polynomial's plus
the emulation floor, or if tanh takes more than 3 times as long. The floor is
twice the budget's emulation error, which is measured at the samples, where the
last layer has absorbed part of it, plus 1e-14 for rounding.
"""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "accuracy"))
from problem import Draw
from product import run
from standard import PROBLEMS

ACTIVATIONS = ("tanh", "sigmoid", "relu", "repu")


class Result(NamedTuple):
    error: float
    floor: float
    seconds: float
    terms: int
    megabytes: float


def fit(binary: str, draw: Draw, *flags: str) -> Result:
    result = run(binary, draw, "--bounds=-1,1", *flags)
    manifest = result.manifest
    floor, size = manifest["outputs"][0]["budget"]["emulation"], manifest["files"]["model.onnx"]["size"]
    return Result(result.error, floor, result.cpu_seconds, manifest["terms"], size / 1e6)


def compare(binary: str, method: str, name: str, size: int) -> tuple[Result, list[Result]]:
    draw, flags = PROBLEMS[name].draw(size, seed=0, fresh=2000), ["--method", method]
    return fit(binary, draw, *flags), [fit(binary, draw, *flags, "--network", a) for a in ACTIVATIONS]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("binary")
    parser.add_argument("problems", nargs="*", default=list(PROBLEMS))
    # Adaptive is no choice: without a network it gives a blend, which is not what its network emulates.
    parser.add_argument("--method", choices=["polynomial", "weighted-lasso", "least-squares"], default="polynomial")
    parser.add_argument(
        "--large", action="store_true", help="take each problem's larger sample count"
    )
    arguments = parser.parse_intermixed_args()
    print(
        f"{'':22}{'terms':>6}{'error':>9}"
        + "".join(f"{a + ' error':>15}{'time':>6}" for a in ACTIVATIONS)
        + "  tanh MB"
    )
    missed, times = [], []
    for name in arguments.problems:
        size = PROBLEMS[name].sizes[-1 if arguments.large else 0]
        polynomial, networks = compare(arguments.binary, arguments.method, name, size)
        case = f"{name}/{size}"
        line = f"{case:22}{polynomial.terms:6}{polynomial.error:9.1e}"
        times.append([n.seconds / polynomial.seconds for n in networks])
        for activation, n, time in zip(ACTIVATIONS, networks, times[-1], strict=True):
            ratio = n.error / polynomial.error
            accurate = n.error <= 1.1 * polynomial.error + 2 * n.floor + 1e-14
            line += (
                f"floor {n.error:.0e}" if accurate and ratio > 1.1 else f"{ratio:.3f}x"
            ).rjust(15) + f"{time:5.1f}x"
            if not accurate or (activation == "tanh" and time > 3):
                missed.append(f"{case} {activation}")
        print(f"{line}{networks[0].megabytes:9.2f}", flush=True)
    for activation, ratios in zip(ACTIVATIONS, np.transpose(times), strict=True):
        print(
            f"{activation}: time {np.exp(np.log(ratios).mean()):.2f}x in geometric mean, {ratios.max():.2f}x at most"
        )
    if missed:
        sys.exit("missed: " + ", ".join(missed))


if __name__ == "__main__":
    main()
