"""Compares the default fit, and Polynomial alone, with WeightedLasso on the diffusion field."""

import argparse

import product
import standard
from problem import Problem

CUBE = "--bounds=-1,1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    binary = parser.parse_args().binary
    problem = Problem(standard.diffusion, 30, (100, 400))
    for size in problem.sizes:
        draw = problem.draw(size, 0, 2000)
        paper = product.run(binary, draw, CUBE, "--method=weighted-lasso").error
        print(f"{size} samples: WeightedLasso {paper:.2e}", end="")
        for method in "adaptive", "polynomial":
            ours = product.run(binary, draw, CUBE, "--method", method).error
            print(f"; {method} {ours:.2e}, {paper / ours:.1f}x", end="")
        print(flush=True)


if __name__ == "__main__":
    main()
