"""A quick stand-in for `scipy.stats.wilcoxon`, as Optuna's pruner calls it.

On a small sample with ties SciPy enumerates every permutation, which would take most of the
benchmark's time. This counts the same null distribution, and stays exact above 13 pairs, where
SciPy turns to a normal approximation if there are ties.
"""

import bisect
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Test(NamedTuple):
    pvalue: float


def wilcoxon(differences: Sequence[float], alternative: str, zero_method: str) -> Test:
    assert zero_method == "zsplit"
    sizes = sorted(abs(float(d)) for d in differences)

    def doubled_rank(size: float) -> int:
        return bisect.bisect_left(sizes, size) + bisect.bisect_right(sizes, size) + 1

    against = 1 if alternative == "less" else -1
    observed = sum(doubled_rank(abs(float(d))) for d in differences if against * d > 0)
    return Test(float(null_cdf(tuple(doubled_rank(s) for s in sizes if s))[observed]))


@functools.lru_cache(maxsize=4096)
def null_cdf(ranks: tuple[int, ...]) -> NDArray[np.float64]:
    chances = np.zeros(sum(ranks) + 1)
    chances[0] = 1
    for rank in ranks:
        chances[rank:] = chances[rank:] + chances[:-rank]
        chances /= 2
    return np.cumsum(chances)
