"""Times OpenBLAS for the Go program beside it.

Each line of input is an operation, the terms N, the samples m and a number of
runs. The answer is the shortest run in seconds. The arrays are the transposes,
in Fortran order, of the Go side's, so both do the same work on the same layout.
"""

import sys
import time
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack
from threadpoolctl import threadpool_info

Array = NDArray[np.float64]


@lru_cache(maxsize=1)
def operations(n: int, m: int) -> dict[str, tuple[Array, Callable[[Array], object]]]:
    """Returns each operation, with the array that it overwrites a copy of."""
    f = np.random.default_rng(1).standard_normal((n, m)).T
    k = np.asfortranarray(f @ f.T + np.eye(m))
    u = lapack.dpotrf(k)[0]
    wide = np.asfortranarray(f.T)
    return {
        "gemm": (f, lambda c: blas.dgemm(1, k, f, c=c, overwrite_c=True)),
        "syrk": (k, lambda c: blas.dsyrk(1, f, c=c, overwrite_c=True)),
        "syrk-terms": (
            k,
            lambda c: blas.dsyrk(1, wide, trans=1, c=c, overwrite_c=True),
        ),
        "trmm": (f, lambda c: blas.dtrmm(1, u, c, trans_a=1, overwrite_b=True)),
        "trsm": (f, lambda c: blas.dtrsm(1, u, c, trans_a=1, overwrite_b=True)),
        "cholesky": (k, lambda c: lapack.dpotrf(c, overwrite_a=True)),
        "invert": (u, lambda c: lapack.dtrtri(c, overwrite_c=True)),
        "gemv": (
            f[0],
            lambda c: blas.dgemv(1, f, k[:, 0], trans=1, y=c, overwrite_y=True),
        ),
        "gemv-trans": (
            k[0],
            lambda c: blas.dgemv(1, f, wide[:, 0], y=c, overwrite_y=True),
        ),
    }


def shortest(name: str, n: int, m: int, runs: int) -> float:
    start, operation = operations(n, m)[name]
    result = np.array(start, order="F")
    best = float("inf")
    for _ in range(runs):
        result[...] = start
        began = time.perf_counter()
        operation(result)
        best = min(best, time.perf_counter() - began)
    return best


def main() -> None:
    info = next((i for i in threadpool_info() if i["internal_api"] == "openblas"), None)
    if info is None:
        sys.exit("this SciPy has no OpenBLAS: run under hack/with-tools.sh bench")
    print(
        f"OpenBLAS {info['version']} ({info['architecture']}), threads: {info['num_threads']}",
        flush=True,
    )
    for line in sys.stdin:
        name, *sizes = line.split()
        print(shortest(name, *map(int, sizes)), flush=True)


if __name__ == "__main__":
    main()
