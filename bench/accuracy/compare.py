"""Runs `surrogate fit` beside its rivals on the same samples, judges its intervals, and prints a Markdown table.

A rival's column is its error over ours. Kriging is the better of scikit-learn's and SMT's.
"""

import argparse
import hashlib
import json
from pathlib import Path

import intervals
import numpy as np
import product
from cases import SUITES, suite_cases, table_cases
from problem import Draw, relative_error

CACHE = Path(__file__).parents[2] / ".cache" / "peers"
RIVALS = {"OpenTURNS": ["openturns"], "Kriging": ["scikit-learn", "smt"]}


def run_peer(name: str, draw: Draw) -> float:
    """Returns a peer's error, or NaN if it finds no model. That is kept, since it takes minutes on some draws."""
    from peers import PEERS

    source = Path(__file__).with_name("peers.py").read_bytes()
    arrays = (draw.points, draw.values, draw.fresh, draw.truth)
    kept = CACHE / hashlib.sha256(b"".join([name.encode(), source, *(a.tobytes() for a in arrays)])).hexdigest()
    if not kept.exists():
        try:
            error = relative_error(PEERS[name](draw.points, draw.values)(draw.fresh), draw.truth)
        except RuntimeError:  # OpenTURNS refuses inputs that are linearly dependent.
            error = np.nan
        CACHE.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(error))
    return float(json.loads(kept.read_text()))


def score(ratios: list[float]) -> float:
    """The geometric mean, with each ratio held within 0.1 to 10, so that one lucky problem cannot carry a suite."""
    return float(np.exp(np.log(np.clip(ratios, 0.1, 10)).mean()))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("problems", nargs="*", help="the default is the whole suite")
    parser.add_argument("--suite", choices=list(SUITES), default="standard")
    parser.add_argument("--seeds", type=int, default=1, help="draws of each problem, or splits of the table")
    parser.add_argument("--method", default="adaptive", help="as for surrogate fit")
    parser.add_argument("--release", help="an earlier surrogate program, whose default fit is one more rival")
    parser.add_argument("--no-peers", action="store_true", help="leave out OpenTURNS and kriging, which are slow")
    parser.add_argument("--table", type=Path, help="a CSV file of your own, inputs first, in place of a suite")
    parser.add_argument("--inputs", type=int, default=1, help="how many of the table's columns are inputs")
    parser.add_argument("--samples", type=int, default=250, help="how many of the table's rows to train on")
    return parser.parse_intermixed_args()


def main() -> None:
    args = arguments()
    if args.table:
        cases, flags = table_cases(args.table, args.inputs, args.samples, args.seeds), []
    else:
        cases, flags = suite_cases(args.suite, args.problems, args.seeds), ["--bounds=-1,1"]
    rivals = (["Release"] if args.release else []) + ([] if args.no_peers else list(RIVALS))
    ratios: dict[str, list[float]] = {rival: [] for rival in rivals}
    qualities = []
    titles = ["Case", "Error", "Bound", "Intervals cover", "Of the furthest tenth", "CRPS", *rivals]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    for name, draw in cases:
        ours = product.run(args.binary, draw, *flags, "--method", args.method, predict=intervals.FLAGS)
        quality = intervals.judge(ours, draw)
        qualities.append(quality)
        for rival in rivals:
            if rival == "Release":
                error = product.run(args.release, draw, *flags).error
            else:
                error = np.fmin.reduce([run_peer(peer, draw) for peer in RIVALS[rival]])
            ratios[rival].append(error / ours.error)
        cells = [name, f"{ours.error:.1e}", f"{ours.bound:.1e}"]
        cells += [f"{quality.covered:.0%}", f"{quality.furthest_covered:.0%}", f"{quality.crps_ratio:.3g}"]
        print(f"| {' | '.join(cells + [f'{ratios[rival][-1]:.3g}' for rival in rivals])} |", flush=True)
    covered, furthest, crps = np.transpose(qualities)
    print(f"\nIntervals cover {covered.mean():.0%}, and {furthest.mean():.0%} of the furthest tenth", end="; ")
    # These ratios are not held within limits, which would hide a deviation that is far too wide.
    print(f"CRPS {np.exp(np.log(crps).mean()):.2f}x")
    for rival, each in ratios.items():
        fitted = [ratio for ratio in each if not np.isnan(ratio)]
        verdict = f": {score(fitted):.2f}x our error, and {min(fitted):.2f}x at worst" if fitted else ""
        print(f"{rival} fitted {len(fitted)} of {len(each)}{verdict}")


if __name__ == "__main__":
    main()
