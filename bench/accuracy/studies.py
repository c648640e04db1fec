"""Studies of the default fit that need no peer."""

import argparse

import development
import numpy as np
import product
import standard
from problem import Problem

CUBE = "--bounds=-1,1"
PAPER = "--method=weighted-lasso"


def collapse(binary: str) -> None:
    """Adaptive's error over WeightedLasso's, over many draws of small problems."""
    problems = standard.PROBLEMS | development.PROBLEMS
    for name, size in (
        ("ishigami", 40),
        ("ishigami", 60),
        ("ishigami", 150),
        ("borehole", 30),
        ("friedman", 40),
        ("bumps", 30),
        ("jump", 50),
    ):
        draws = [problems[name].draw(size, seed, 2000) for seed in range(50)]
        ratios = [
            product.run(binary, draw, CUBE).error
            / product.run(binary, draw, CUBE, PAPER).error
            for draw in draws
        ]
        print(
            f"{name}, {size} samples: median {np.median(ratios):.2g}, worst {max(ratios):.2g}",
            flush=True,
        )


def field(binary: str) -> None:
    """The default fit and Polynomial alone, beside WeightedLasso, on the diffusion field."""
    problem = Problem(standard.diffusion, 30, (100, 400))
    for size in problem.sizes:
        draw = problem.draw(size, 0, 2000)
        paper = product.run(binary, draw, CUBE, PAPER).error
        print(f"{size} samples: WeightedLasso {paper:.2e}", end="")
        for method in "adaptive", "polynomial":
            ours = product.run(binary, draw, CUBE, "--method", method).error
            print(f"; {method} {ours:.2e}, {paper / ours:.1f}x", end="")
        print(flush=True)


def rate(binary: str) -> None:
    """The power of the sample count with which the error falls, with no transform."""
    problem = Problem(standard.product, 32, (100, 200, 400, 800, 1600))
    errors = [
        product.run(binary, problem.draw(size, 0), CUBE, "--transform=none").error
        for size in problem.sizes
    ]
    print(
        *(
            f"{size}: {error:.2e},"
            for size, error in zip(problem.sizes, errors, strict=True)
        ),
        end=" ",
    )
    print(f"rate {np.polyfit(np.log(problem.sizes), np.log(errors), 1)[0]:.2f}")


if __name__ == "__main__":
    studies = {study.__name__: study for study in (collapse, field, rate)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("study", choices=list(studies))
    args = parser.parse_args()
    studies[args.study](args.binary)
