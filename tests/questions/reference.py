"""Estimates and intervals worked out from their definitions, sharing no code with sweepgate.

Each returns a value and its interval. `alpha` is the error of one end.
"""

from collections import defaultdict
from math import sqrt
from statistics import fmean, median, stdev, variance

from scipy import optimize, stats


def rate(values, alpha=0.025):
    """Clopper-Pearson."""
    test = stats.binomtest(sum(values), len(values))
    return test.statistic, tuple(test.proportion_ci(1 - 2 * alpha))


def mean(values, alpha=0.025):
    """Student's interval, widened for skew. For 20 values or more."""
    n, skew = len(values), stats.skew(values)
    t = stats.t.ppf(1 - alpha, n - 1)

    def reach(skew):
        e = (2 * t * t + 1) / (3 * sqrt(n)) * max(0, skew + 3 / sqrt(n))
        return min(t + e + e * e / 2, 4.5 * t) * stdev(values) / sqrt(n)

    return fmean(values), (fmean(values) - reach(-skew), fmean(values) + reach(skew))


def middle(values):
    """The median, between the order statistics that the binomial distribution gives."""
    ordered, rank = sorted(values), int(stats.binom.ppf(0.025, len(values), 0.5))
    return median(values), (ordered[rank - 1], ordered[-rank])


def chance_negative(values):
    """That a uniformly random weighted mean of `values` is negative, by Varsi's recurrence."""
    positive = [value for value in values if value > 0]
    chances = [1.0] + [0.0] * len(positive)
    for x in (value for value in values if value < 0):
        for k, y in enumerate(positive, 1):
            chances[k] = (y * chances[k] - x * chances[k - 1]) / (y - x)
    return chances[-1]


def bounded(rows, low=0, high=1, alpha=0.025):
    """Gaffke's interval for a mean of `rows` of (seed, value, weight). The seed is the unit."""
    sums, weights = defaultdict(float), defaultdict(float)
    for seed, value, weight in rows:
        sums[seed] += value * weight
        weights[seed] += weight
    estimate = sum(sums.values()) / sum(weights.values())

    def end(bound, sign):
        def excess(c):
            terms = [sums[seed] - c * weights[seed] for seed in sums]
            terms.append((bound - c) * max(weights.values()))
            return chance_negative([sign * term for term in terms]) - alpha

        return optimize.brentq(excess, bound + sign * 1e-9, estimate, xtol=1e-10)

    # The interval also holds Student's, on the jackknife's standard error.
    n, total, weight = len(sums), sum(sums.values()), sum(weights.values())
    without = [(total - sums[seed]) / (weight - weights[seed]) for seed in sums]
    reach = stats.t.ppf(1 - alpha, n - 1) * stdev(without) * (n - 1) / sqrt(n)
    ends = min(end(low, 1), estimate - reach), max(end(high, -1), estimate + reach)
    return estimate, (max(ends[0], low), min(ends[1], high))


def lift(runs, item, outcome):
    """Takers against passers, within strata of how many times the item was offered."""
    strata = defaultdict(lambda: ([], []))
    for run in runs:
        if offers := sum(item in offer for offer in run["offered"]):
            strata[offers][item in run["picked"]].append(run[outcome])

    def spread(values):
        if not isinstance(values[0], bool):
            return variance(values) / len(values)
        p = (sum(values) + 1) / (len(values) + 2)
        return p * (1 - p) / len(values)

    total = difference = noise = 0
    for passers, takers in filter(all, strata.values()):
        weight = len(takers) * len(passers) / (len(takers) + len(passers))
        total += weight
        difference += weight * (fmean(takers) - fmean(passers))
        noise += weight**2 * (spread(takers) + spread(passers))
    estimate, reach = difference / total, stats.norm.ppf(0.975) * sqrt(noise) / total
    return estimate, (estimate - reach, estimate + reach)


def verdict_above(target, blocks):
    """Of `rate(x) > target`, from each block's values of x."""
    estimates = [rate(block) for block in blocks]
    if all(low > target for _, (low, _) in estimates):
        return "pass_with_margin"
    met = all(value > target for value, _ in estimates)
    clears = rate(sum(blocks, []))[1][0] > target
    return "inconclusive" if met != clears else "pass" if met else "fail"
