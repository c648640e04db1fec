"""Measures what gradients, coarse runs and alignment gain, beside SMT's GEKPLS and MFK.

It prints a row for each problem and seed. The same seed gives the same runs to every program.
The coarse runs and curves in this file were used in development; those in richer_unseen.py were not.
"""

import argparse
import re
from collections.abc import Callable

import numpy as np
import richer_unseen
import standard
from problem import Array, Draw, Problem, box, integrate, relative_error
from product import run
from richer_unseen import along

Function = Callable[[Array], Array]


def borehole(y: Array, fine: bool) -> Array:
    """The coarse version has a wrong constant in the resistance, and another in front."""
    return standard.borehole(y) if fine else standard.borehole(y, front=5, constant=1.5)


def diffusion(y: Array, fine: bool) -> Array:
    cells = 256 if fine else 8
    return standard.diffusion(y, cells)[:, cells // 2 - 1]


def predators(y: Array, fine: bool) -> Array:
    a, b, c, d, prey, hunters = box(y, [0.7] * 4 + [1.2, 0.4], [1.3] * 4 + [2, 0.8])

    def slope(s: Array) -> Array:
        return np.array([s[0] * (a - b * s[1]), s[1] * (d * s[0] - c)])

    return integrate(slope, np.array([prey, hunters]), 4, 200 if fine else 4)[-1, 0]


def pendulum(y: Array, fine: bool) -> Array:
    """The coarse version takes long steps, and two terms of the sine's series."""
    stiffness, damping, drag, torque, angle, speed = box(
        y, [0.7, 0.05, 0, -0.2, 0.5, -0.4], [1.5, 0.4, 0.2, 0.2, 1.4, 0.4]
    )

    def slope(s: Array) -> Array:
        sine = np.sin(s[0]) if fine else s[0] - s[0] ** 3 / 6
        return np.array(
            [s[1], torque - stiffness * sine - damping * s[1] - drag * s[1] ** 3]
        )

    return integrate(slope, np.array([angle, speed]), 5, 200 if fine else 8)[-1, 0]


def beam(y: Array, fine: bool) -> Array:
    """The tip deflection of a cantilever whose depth is a cosine series, by the midpoint rule."""
    cells = 400 if fine else 6
    x, j = (np.arange(cells) + 0.5) / cells, np.arange(y.shape[1] - 1)
    depth = 1 + (0.25 * y[:, 1:] / (1 + j)) @ np.cos(np.pi * np.outer(j, x))
    moment = (1 - x) + (1 + y[:, :1]) * (1 - x) ** 2
    return np.asarray((moment * (1 - x) / depth**3).mean(axis=1))


def oscillator(y: Array, fine: bool) -> Array:
    """Van der Pol's, forced. The coarse version takes long steps."""
    mu, stiffness, force, pace, place, speed = box(
        y, [0.3, 0.8, 0, 0.8, 1, -0.5], [1.2, 1.3, 0.5, 1.4, 2, 0.5]
    )

    def slope(s: Array) -> Array:
        push = mu * (1 - s[0] ** 2) * s[1] - stiffness * s[0] + force * np.sin(s[2])
        return np.array([s[1], push, pace])

    start = np.array([place, speed, 0 * pace])
    return integrate(slope, start, 2.4, 100 if fine else 4)[-1, 0]


def park(y: Array, fine: bool) -> Array:
    """The coarse version has a scale that varies with an input."""
    a, b, c, d = box(y, [0.05, 0, 0, 0], [1] * 4)
    f = a / 2 * (np.sqrt(1 + (b + c**2) * d / a**2) - 1) + (a + 3 * d) * np.exp(
        1 + np.sin(c)
    )
    return np.asarray(
        f if fine else (1 + np.sin(a) / 10) * f - 2 * a + b**2 + c**2 + 0.5
    )


def piston(y: Array, fine: bool) -> Array:
    """The coarse version has its inputs a little off."""
    return standard.piston(y if fine else 0.93 * y + 0.06 * np.cos(np.arange(7)))


def otl(y: Array, fine: bool) -> Array:
    """The coarse version saturates."""
    f = standard.otl(y)
    return np.asarray(f if fine else 6 * np.tanh(f / 6) + y[:, 2] * y[:, 3] / 50)


def kinetics(y: Array, fine: bool) -> Array:
    """The middle of three species. The coarse version takes eight Euler steps."""
    first, second, back, order, start, heat, end = box(
        y, [1, 0.4, 0, 1, 0.7, 0, 0.8], [2, 1.2, 0.5, 1.6, 1.3, 0.6, 1.4]
    )

    def slope(s: Array) -> Array:
        made = first * np.exp(heat * s[1]) * np.abs(s[0]) ** order - back * s[1]
        return np.asarray(end * np.array([-made, made - second * s[1]]))

    state = np.array([start, 0 * start])
    if fine:
        return integrate(slope, state, 1, 60)[-1, 1]
    for _ in range(8):
        state = state + slope(state) / 8
    return np.asarray(state[1])


GRADIENTS: dict[str, tuple[Function, int]] = {
    "otl": (standard.otl, 6),
    "predators": (lambda y: predators(y, True), 6),
    "piston": (standard.piston, 7),
    "borehole": (standard.borehole, 8),
    "wing": (standard.wing, 10),
    "beam": (lambda y: beam(y, True), 12),
    "diffusion": (standard.diffusion_mid, 20),
}
FIDELITIES: dict[str, tuple[Callable[[Array, bool], Array], int]] = {
    "predators": (predators, 6),
    "pendulum": (pendulum, 6),
    "borehole": (borehole, 8),
    "beam": (beam, 8),
    "diffusion": (diffusion, 10),
    "oscillator": (oscillator, 6),
    "park": (park, 4),
    "piston": (piston, 7),
    "otl": (otl, 6),
    "kinetics": (kinetics, 7),
}


def melt(t: Array, a: Array, b: Array, c: Array, d: Array, e: Array) -> Array:
    """A temperature that falls to a melting front, where the latent heat is given up."""
    z = t - 0.45 * np.sqrt((1 + a / 2) * (1 + b / 3) / (1 + c / 4))
    liquid = 1 / (1 + np.exp(z / (0.008 + d / 500)))
    return np.asarray(
        liquid * (1 + c / 4 - (1 + a / 2) * z) - (1 - liquid) * (2 + e) * z / 5
    )


CURVES: dict[str, tuple[Function, int]] = {
    "front": (
        along(
            lambda t, a, b, c, d: (
                (1 + d / 4)
                / (1 + np.exp((t - 0.5 - a / 5 - a * b / 10) * (90 + 25 * c)))
            )
        ),
        4,
    ),
    "soliton": (
        along(
            lambda t, a, b, c: (
                (2 + a)
                / np.cosh(
                    30 * np.sqrt(2 + a) * (t - 0.2 - b / 10 - (2 + a) * (3 + c) / 22)
                )
                ** 2
            )
        ),
        3,
    ),
    "resonance": (
        along(
            lambda t, k, m, z: (
                1 / np.hypot(1 - 4 * t**2 * (3 + m) / (3 + k), t * (0.12 + z / 30))
            )
        ),
        3,
    ),
    "ignition": (
        along(
            lambda t, a, b, c, d, e: (
                (1 + d / 3) * t / 4
                + (1 + e / 5)
                * np.tanh((50 + 10 * c) * (t - np.exp(a / 3 + b / 5) / 2.2))
            )
        ),
        5,
    ),
    "oscillation": (
        along(
            lambda t, k, m, z: (
                np.exp(-(3 + z) * t) * np.cos(40 * np.sqrt((2.5 + k) / (3 + m)) * t)
            )
        ),
        3,
    ),
    "ringdown": (
        along(
            lambda t, a, b, c, d: (
                c / 3
                + (1 + d / 4)
                * np.exp(-(2.5 + b) * t)
                * np.sin(60 * (1 + a / 4) * t + c / 2)
            )
        ),
        4,
    ),
    "chirp": (
        along(
            lambda t, a, b, c: (
                np.exp(-(2 + b) * t) * np.sin(35 * (1 + a / 4) * t * (1 + c * t / 12))
            )
        ),
        3,
    ),
    "settling": (
        along(
            lambda t, a, b, c, d: (
                (1 + c / 5) * (1 - np.exp(-(4 + 2 * b) * t) * np.cos((30 + 9 * a) * t))
                + d * t / 10
            )
        ),
        4,
    ),
    "melt": (along(melt), 5),
    "still": (lambda y: standard.diffusion(3 * y, 64), 8),
}


def gradients(program: str, name: str, seed: int, baselines: bool) -> str:
    function, inputs = GRADIENTS[name]
    rng, step = np.random.default_rng([seed, inputs]), 1e-5
    x, fresh = rng.uniform(-1, 1, (30, inputs)), rng.uniform(-1, 1, (2000, inputs))
    f, truth = function(x)[:, None], function(fresh)
    g = np.column_stack(
        [function(x + e) - function(x - e) for e in step * np.eye(inputs)]
    ) / (2 * step)
    if program != "smt":
        draw = Draw(x, f[:, 0], fresh, truth)
        row = f"gradients {run(program, draw, '--gradient', 'f1=d*', dx=g)}"
        return f"{row}\tvalues {run(program, draw)}" if baselines else row
    from smt.surrogate_models import GEKPLS

    limits = np.tile([-1.0, 1.0], (inputs, 1))
    peer = GEKPLS(
        n_comp=3, theta0=[1e-2] * 3, extra_points=3, xlimits=limits, print_global=False
    )
    peer.set_training_values(x, f)
    for k in range(inputs):
        peer.set_training_derivatives(x, g[:, k : k + 1], k)
    peer.train()
    return f"GEKPLS {relative_error(peer.predict_values(fresh).ravel(), truth):.3g}"


def fidelities(program: str, name: str, seed: int, baselines: bool) -> str:
    """With an even seed, the fine runs are at points of the coarse ones."""
    function, inputs = (FIDELITIES | richer_unseen.FIDELITIES)[name]
    rng = np.random.default_rng([seed, inputs])
    x, cheap, fresh, other = (
        rng.uniform(-1, 1, (n, inputs)) for n in (25, 300, 2000, 300)
    )
    if seed % 2 == 0:
        cheap[-25:] = x
    f, coarse, truth = (
        function(x, True)[:, None],
        function(cheap, False)[:, None],
        function(fresh, True),
    )
    if program == "smt":
        from smt.applications.mfk import MFK

        peer = MFK(theta0=[1e-2] * inputs, hyper_opt="Cobyla", print_global=False)
        peer.set_training_values(cheap, coarse, name=0)
        peer.set_training_values(x, f)
        peer.train()
        return f"MFK {relative_error(peer.predict_values(fresh).ravel(), truth):.3g}"

    def beside(values: Array) -> str:
        mesh = np.repeat([[1.0], [0.0]], [len(x), len(cheap)], axis=0)
        both = Draw(np.vstack([x, cheap]), np.append(f, values), fresh, truth)
        return str(run(program, both, "--fidelity", "mesh1=1", mesh=mesh))

    if not baselines:
        return f"coarse {beside(coarse)}"
    # Useless runs are smooth, but of another function.
    useless = f.mean() + f.std() * np.sin(
        2 * cheap @ other[0] / np.sqrt(inputs) + cheap[:, 0] * cheap[:, 1]
    )
    alone = run(program, Draw(x, f[:, 0], fresh, truth))
    return f"coarse {beside(coarse)}\tfine {alone}\tuseless {beside(useless)}"


def curves(program: str, name: str, seed: int, baselines: bool) -> str:
    """The baseline has the same values in a shuffled order, which nothing can align."""
    function, inputs = (CURVES | richer_unseen.CURVES)[name]
    draw = Problem(function, inputs, (100,)).draw(100, seed, 500)
    row = f"aligned {run(program, draw)}"
    if not baselines:
        return row
    order = np.random.default_rng(0).permutation(draw.truth.shape[1])
    shuffled = draw._replace(values=draw.values[:, order], truth=draw.truth[:, order])
    return f"{row}\tshuffled {run(program, shuffled).error:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["gradients", "fidelities", "curves"])
    parser.add_argument("program", help="a surrogate program, or smt")
    parser.add_argument("seeds", nargs="*", type=int, default=[1, 2])
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--only", default="", help="a pattern for the problems' names")
    parser.add_argument(
        "--baselines", action="store_true", help="also fit without what is measured"
    )
    args = parser.parse_args()
    study, tuned, unseen = {
        "gradients": (gradients, [], list(GRADIENTS)),
        "fidelities": (fidelities, list(FIDELITIES), list(richer_unseen.FIDELITIES)),
        "curves": (curves, list(CURVES), list(richer_unseen.CURVES)),
    }[args.kind]
    for seed in args.seeds:
        for name in tuned if args.development else unseen:
            if re.search(args.only, name):
                row = study(args.program, name, seed, args.baselines)
                print(name, seed, row, sep="\t", flush=True)


if __name__ == "__main__":
    main()
