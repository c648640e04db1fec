"""A benchmark problem, its seeded draws, and the measure of error."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


class Draw(NamedTuple):
    """Samples to train on, and fresh points with their noiseless values and the noise that a run would add."""

    points: Array
    values: Array
    fresh: Array
    truth: Array
    fresh_noise: Array | float = 0.0


class Problem(NamedTuple):
    """A function on the cube [-1, 1]^inputs. Noise is a share of its standard deviation."""

    function: Callable[[Array], Array]
    inputs: int
    sizes: tuple[int, ...]
    noise: float = 0

    def draw(self, size: int, seed: int, fresh: int = 5000) -> Draw:
        """Draws samples, with the inputs shuffled: users do not sort them by importance."""
        rng = np.random.default_rng([seed, self.inputs, size])
        order = rng.permutation(self.inputs)
        points, others = (
            rng.uniform(-1, 1, (size, self.inputs)),
            rng.uniform(-1, 1, (fresh, self.inputs)),
        )
        values, truth = self.function(points), self.function(others)
        noise, fresh_noise = (self.noise * truth.std(axis=0) * rng.standard_normal(a.shape) for a in (values, truth))
        return Draw(points[:, order], values + noise, others[:, order], truth, fresh_noise)


def box(y: Array, low: ArrayLike, high: ArrayLike) -> Array:
    """Maps points of the cube to a box, and returns a row for each input."""
    return np.asarray(np.add(low, (y + 1) / 2 * np.subtract(high, low)).T)


def spread(values: Array) -> float:
    """The root-mean-square distance of some runs' values from their mean."""
    return float(np.linalg.norm(values - values.mean(axis=0)) / np.sqrt(len(values)))


def relative_error(predicted: Array, truth: Array) -> float:
    """Root-mean-square error over the spread of the truth."""
    return float(np.linalg.norm(predicted - truth) / np.sqrt(len(truth)) / spread(truth))


def integrate(
    slope: Callable[[Array], Array], state: Array, end: float, steps: int = 200
) -> Array:
    """Solves an autonomous system by the classical Runge-Kutta method, and returns the state after each step."""
    h, path = end / steps, []
    for _ in range(steps):
        a = slope(state)
        b = slope(state + h / 2 * a)
        c = slope(state + h / 2 * b)
        state = state + h / 6 * (a + 2 * b + 2 * c + slope(state + h * c))
        path.append(state)
    return np.array(path)
