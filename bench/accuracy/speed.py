"""Times `surrogate fit`, with its bound and report, beside its peers and beside itself on less data.

Each ratio is given for the clock and for CPU time. On a busy machine, only the second means anything.
"""

import argparse
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import development
import numpy as np
import rough
import standard
from cases import suite_cases, table_cases
from problem import Array, Draw, Problem
from product import write_table


class Cost(NamedTuple):
    """Seconds by the clock and of CPU time, and the most megabytes that were resident."""

    wall: float
    cpu: float
    memory: float = np.nan

    def __str__(self) -> str:
        return f"{self.wall:.3f} s, {self.cpu:.3f} s of CPU"

    def over(self, other: "Cost") -> Array:
        return np.array([self.wall / other.wall, self.cpu / other.cpu])


def times(ratios: Array) -> str:
    return f"{ratios[0]:.3g}x ({ratios[1]:.3g}x of CPU)"


def again(costs: list[Cost]) -> bool:
    """A quick fit is repeated, and the quickest counts."""
    return len(costs) < 3 and sum(cost.cpu for cost in costs) < 0.5


def cost_of(child: int, start: float, *, killed: bool = False) -> Cost:
    """Waits for a process, which must succeed unless it may be killed."""
    _, status, usage = os.wait4(child, 0)
    if os.waitstatus_to_exitcode(status) not in (0, -signal.SIGKILL if killed else 0):
        sys.exit("a fit failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def ours(binary: str, points: Array, values: Array, *flags: str) -> Cost:
    """Returns the cost of the whole process."""
    costs: list[Cost] = []
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder, "samples.csv")
        write_table(samples, x=points, f=values.reshape(len(points), -1))
        words = [binary, "fit", str(samples), "--inputs", "x*", "--outputs", "f*", "--out", f"{folder}/model", *flags]
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        while again(costs):
            start = time.perf_counter()
            costs.append(cost_of(os.posix_spawnp(binary, words, os.environ, file_actions=quiet), start))
    return min(costs)


def peer(fit: Callable[[Array, Array], object], draw: Draw, patience: int) -> Cost:
    """Returns the cost of a peer's fit alone, with no start-up or reading, or its cost so far when its patience ends."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    start, child = time.perf_counter(), os.fork()
    if not child:
        resource.setrlimit(resource.RLIMIT_CPU, (patience, patience))
        costs: list[Cost] = []
        while again(costs):
            wall, cpu = time.perf_counter(), time.process_time()
            fit(draw.points, draw.values)
            costs.append(Cost(time.perf_counter() - wall, time.process_time() - cpu))
        sender.send(min(costs))
        os._exit(0)
    stopped = cost_of(child, start, killed=True)
    return Cost(*receiver.recv()) if receiver.poll() else stopped


def beside(binary: str, cases: Iterable[tuple[str, Draw]], peers: list[str], patience: int, *flags: str) -> None:
    # A child is charged with its parent's memory, so the other studies do without these large libraries.
    from peers import PEERS

    ratios: dict[str, list[Array]] = {name: [] for name in peers}
    for case, draw in cases:
        own = ours(binary, draw.points, draw.values, *flags)
        print(f"{case}: {own}", end="")
        for name in peers:
            theirs = peer(PEERS[name], draw, patience)
            ratios[name].append(theirs.over(own))
            print(f"; {name} {theirs}, {times(ratios[name][-1])}", end="")
        print(flush=True)
    for name, each in ratios.items():
        print(f"{name} takes {times(np.exp(np.log(each).mean(axis=0)))} as long, and {times(np.min(each, axis=0))} at least")


def growth(binary: str, problems: dict[str, Problem], small: int, large: int) -> None:
    for name, problem in problems.items():
        few, many = (ours(binary, *problem.draw(size, 0)[:2]) for size in (small, large))
        print(f"{name}: {small} rows {few}; {large} rows {many}, {many.memory:.0f} MB; {times(many.over(few))}", flush=True)


def outputs(binary: str, count: int, size: int) -> None:
    """Each output is one of the problems of 8 inputs, with those in another order."""
    random = np.random.default_rng(0)
    points, functions = random.uniform(-1, 1, (size, 8)), [problem.function for problem in EIGHT.values()]
    values = np.column_stack([functions[k % len(functions)](points[:, random.permutation(8)]) for k in range(count)])
    alone = Cost(*np.mean([ours(binary, points, column) for column in values.T[: len(functions)]], axis=0))
    together = ours(binary, points, values)
    print(f"one output {alone}; {count} outputs {together}, {together.memory:.0f} MB; {times(together.over(alone))}")


EIGHT = {
    "rough": Problem(rough.valve, 8, ()),
    "smooth": development.PROBLEMS["arm"],
    "noisy": standard.PROBLEMS["borehole-noisy"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["chaos", "kriging", "rows", "large", "outputs"])
    parser.add_argument("binary")
    parser.add_argument("names", nargs="*", help="problems; for kriging, CSV files whose last column is the output")
    parser.add_argument("--most", type=int, default=1000, help="for chaos, the most samples of a case")
    parser.add_argument("--patience", type=int, default=20, help="seconds of CPU time after which a peer is stopped")
    args = parser.parse_args()
    if args.study == "chaos":
        cases = (case for case in suite_cases("standard", args.names, 1) if len(case[1].points) <= args.most)
        beside(args.binary, cases, ["openturns"], args.patience, "--bounds=-1,1")
    elif args.study == "kriging":
        tables = (case for name in args.names for case in table_cases(Path(name), -1, 250))
        beside(args.binary, tables, ["scikit-learn", "smt"], args.patience)
    elif args.study == "outputs":
        outputs(args.binary, 100, 100)
    else:
        problems = {name: EIGHT[name] for name in args.names or EIGHT}
        growth(args.binary, problems, *((200, 2000) if args.study == "rows" else (5000, 50_000)))


if __name__ == "__main__":
    main()
