"""Well-known test functions of uncertainty quantification."""

import numpy as np
from problem import Array, Problem, box


def product(y: Array) -> Array:
    delta = np.arange(1, y.shape[1] + 1) ** 1.5
    return np.prod(np.sqrt(2 * delta + delta**2) / (y + 1 + delta), axis=1)


def exponential(y: Array) -> Array:
    return np.exp(-y.sum(axis=1) / (2 * y.shape[1]))


def reciprocal(y: Array) -> Array:
    d = y.shape[1]
    return 1 / (1 + y @ 10 ** (-3 * np.arange(d) / (d - 1)) / 4)


def ishigami(y: Array) -> Array:
    x = np.pi * y.T
    return np.sin(x[0]) + 7 * np.sin(x[1]) ** 2 + 0.1 * x[2] ** 4 * np.sin(x[0])


def borehole(y: Array, front: float = 2 * np.pi, constant: float = 1) -> Array:
    rw, r, tu, hu, tl, hl, length, kw = box(
        y,
        [0.05, 100, 63070, 990, 63.1, 700, 1120, 9855],
        [0.15, 50000, 115600, 1110, 116, 820, 1680, 12045],
    )
    g = np.log(r / rw)
    return front * tu * (hu - hl) / (g * (constant + 2 * length * tu / (g * rw**2 * kw) + tu / tl))


def wing(y: Array) -> Array:
    sw, wf, a, lam, q, t, tc, nz, wd, wp = box(
        y,
        [150, 220, 6, -10, 16, 0.5, 0.08, 2.5, 1700, 0.025],
        [200, 300, 10, 10, 45, 1, 0.18, 6, 2500, 0.08],
    )
    c = np.cos(np.radians(lam))
    return (
        0.036
        * sw**0.758
        * wf**0.0035
        * (a / c**2) ** 0.6
        * q**0.006
        * t**0.04
        * (100 * tc / c) ** -0.3
        * (nz * wd) ** 0.49
        + sw * wp
    )


def piston(y: Array) -> Array:
    m, s, v0, k, p0, ta, t0 = box(
        y,
        [30, 0.005, 0.002, 1000, 9e4, 290, 340],
        [60, 0.02, 0.01, 5000, 11e4, 296, 360],
    )
    a = p0 * s + 19.62 * m - k * v0 / s
    v = s / (2 * k) * (np.sqrt(a**2 + 4 * k * p0 * v0 * ta / t0) - a)
    return 2 * np.pi * np.sqrt(m / (k + s**2 * p0 * v0 * ta / (t0 * v**2)))


def otl(y: Array) -> Array:
    b1, b2, rf, c1, c2, beta = box(
        y, [50, 25, 0.5, 1.2, 0.25, 50], [150, 70, 3, 2.5, 1.2, 300]
    )
    v, z = 12 * b2 / (b1 + b2), beta * (c2 + 9)
    return (
        (v + 0.74) * z / (z + rf)
        + 11.35 * rf / (z + rf)
        + 0.74 * rf * z / ((z + rf) * c1)
    )


def hundred(y: Array) -> Array:
    d = y.shape[1]
    hi = np.where(np.arange(d) == 19, 3, 2)
    x = box(y, np.ones(d), hi).T
    k = np.arange(1, d + 1)
    return (
        3
        - 5 / d * x @ k
        + x**3 @ k / d
        + np.log(x**2 + x**4) @ k / (3 * d)
        + x[:, 0] * x[:, 1] ** 2
        + x[:, 1] * x[:, 3]
        - x[:, 2] * x[:, 4]
        + x[:, 50]
        + x[:, 49] * x[:, 53] ** 2
    )


def sobol_g(y: Array) -> Array:
    a = np.array([1, 2, 5, 10, 20, 50, 100, 500.0])
    return np.prod((2 * np.abs(y) + a) / (1 + a), axis=1)


def diffusion(y: Array, cells: int = 256) -> Array:
    """-(a u')' = 1 on (0, 1), u(0) = u(1) = 0, log a a sine series; u at the inner nodes."""
    x = (np.arange(cells) + 0.5) / cells
    j = np.arange(1, y.shape[1] + 1)
    inv = np.exp(-(y / j**1.5) @ np.sin(np.pi * np.outer(j, x)))
    flux = (inv @ x / inv.sum(axis=1))[:, None] - x
    return np.cumsum(inv * flux, axis=1)[:, :-1] / cells


def diffusion_mid(y: Array) -> Array:
    return diffusion(y)[:, 127]


PROBLEMS = {
    "product-8": Problem(product, 8, (100, 400)),
    "product-32": Problem(product, 32, (200, 800)),
    "exponential-16": Problem(exponential, 16, (200, 800)),
    "reciprocal-16": Problem(reciprocal, 16, (100, 400)),
    "ishigami": Problem(ishigami, 3, (60, 150)),
    "borehole": Problem(borehole, 8, (80, 300)),
    "wing": Problem(wing, 10, (100, 400)),
    "piston": Problem(piston, 7, (100, 400)),
    "otl": Problem(otl, 6, (60, 250)),
    "hundred": Problem(hundred, 100, (400, 1000)),
    "diffusion-mid": Problem(diffusion_mid, 30, (150, 600)),
    "sobol-g": Problem(sobol_g, 8, (100, 400)),
    "borehole-noisy": Problem(borehole, 8, (80, 300), 0.05),
    "product-32-noisy": Problem(product, 32, (200, 800), 0.01),
}
