//! Straight lines through a table, and the rows that leave them.
//!
//! Rows are pairs of `x` and `y`; one with a value that is not finite is ignored. Intervals and tests
//! assume independent, normal errors of one size.

use libm::{lgamma, log};

use crate::beta::Beta;
use crate::interval::Estimate;
use crate::moments::{extremes, square};
use crate::student::TTest;

/// A row that leaves the trend misses it by more than this share of the range of `y`.
const SMALLEST_MISS: f64 = 0.1;
/// The search for the trimmed line starts from each pair among about this many rows,
const STARTING_ROWS: usize = 16;
/// and compares those starts on about this many.
const TRIAL_ROWS: usize = 400;

/// A least-squares line, from [`fit_line`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
    /// The share of the variance of `y` that the line explains; NaN if `y` is constant.
    pub r2: f64,
    sums: Sums,
    residual_variance: f64,
}

/// Rows that leave a trend, from [`off_trend`].
#[derive(Clone, Debug, PartialEq)]
pub struct OffTrend {
    /// Their indices, ascending.
    pub rows: Vec<usize>,
    /// The line through the other rows.
    pub trend: Line,
    /// Corrected for the number of ways to choose that many rows.
    pub p_adjusted: f64,
}

/// Fits a line by ordinary least squares. `None` without two distinct `x`, or if the sums overflow.
///
/// With two rows its intervals are unbounded, and through a perfect line they have no width.
pub fn fit_line(x: &[f64], y: &[f64]) -> Option<Line> {
    Line::through(&finite_rows(x, y))
}

/// Finds up to a quarter of the rows that leave the line which the others follow.
///
/// Rows are ranked by their distance from the least trimmed squares line (Rousseeuw and Van
/// Driessen, 2006), which the strays cannot pull. Dropping the furthest `k` gets an F test, corrected
/// by the number of ways to choose `k` rows. The most significant `k` wins among those that reach
/// 0.05 and whose rows each miss the remaining line by over a tenth of the range of `y`.
///
/// `None` if no rows stand out, which is always so for under four rows or a perfect line.
pub fn off_trend(x: &[f64], y: &[f64]) -> Option<OffTrend> {
    let mut rows = finite_rows(x, y);
    let (n, whole) = (rows.len(), Sums::of(&rows));
    let trimmed = least_trimmed_squares(&mut rows)?;
    rows.sort_by(|a, b| trimmed.miss(a).total_cmp(&trimmed.miss(b)));
    let (lowest, highest) = extremes(rows.iter().map(|row| row.y));

    let mut kept = Sums::of(&rows[..fewest_kept(n)]);
    let mut best: Option<(f64, usize)> = None;
    for count in fewest_kept(n)..n {
        let ln_p = ln_adjusted_p(whole, kept);
        if ln_p < best.map_or(log(0.05), |(best, _)| best)
            && rows[count..].iter().all(|row| kept.miss(row) > SMALLEST_MISS * (highest - lowest))
        {
            best = Some((ln_p, count));
        }
        kept.add(&rows[count]);
    }
    let (ln_p, count) = best?;
    let mut strays: Vec<usize> = rows[count..].iter().map(|row| row.index).collect();
    strays.sort_unstable();
    Some(OffTrend {
        rows: strays,
        trend: Line::through(&rows[..count])?,
        p_adjusted: libm::exp(ln_p),
    })
}

impl Line {
    pub fn slope_estimate(&self, level: f64) -> Estimate {
        self.estimate(self.slope, 1.0 / self.sums.xx, level)
    }

    pub fn intercept_estimate(&self, level: f64) -> Estimate {
        self.at(0.0, level)
    }

    /// The height of the line at `x`, with the interval of the line there, not that of a new row.
    pub fn at(&self, x: f64, level: f64) -> Estimate {
        let Sums { count, mean_x, mean_y, xx, .. } = self.sums;
        self.estimate(
            mean_y + self.slope * (x - mean_x),
            1.0 / count + square(x - mean_x) / xx,
            level,
        )
    }

    fn estimate(&self, value: f64, leverage: f64, level: f64) -> Estimate {
        let standard_error = (self.residual_variance * leverage).sqrt();
        TTest { mean: value, standard_error, freedom: self.sums.count - 2.0 }.estimate(level)
    }

    fn through(rows: &[TrendRow]) -> Option<Self> {
        let sums = Sums::of(rows);
        let (slope, residual) =
            (sums.slope(), rows.iter().map(|row| square(sums.miss(row))).sum::<f64>());
        (slope.is_finite() && sums.xx.is_finite() && sums.yy.is_finite()).then(|| Self {
            slope,
            intercept: sums.mean_y - slope * sums.mean_x,
            r2: (1.0 - residual / sums.yy).clamp(0.0, 1.0),
            sums,
            residual_variance: if rows.len() > 2 {
                residual / (sums.count - 2.0)
            } else {
                f64::NAN
            },
        })
    }
}

#[derive(Clone, Copy)]
struct TrendRow {
    index: usize,
    x: f64,
    y: f64,
}

/// Sums of products about the means, updated a row at a time (Welford, 1962).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sums {
    count: f64,
    mean_x: f64,
    mean_y: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

impl Sums {
    fn of(rows: &[TrendRow]) -> Self {
        let mut sums = Self::default();
        rows.iter().for_each(|row| sums.add(row));
        sums
    }

    fn add(&mut self, row: &TrendRow) {
        let (dx, dy) = (row.x - self.mean_x, row.y - self.mean_y);
        self.count += 1.0;
        self.mean_x += dx / self.count;
        self.mean_y += dy / self.count;
        self.xx += dx * (row.x - self.mean_x);
        self.xy += dx * (row.y - self.mean_y);
        self.yy += dy * (row.y - self.mean_y);
    }

    fn slope(&self) -> f64 {
        self.xy / self.xx
    }

    fn miss(&self, row: &TrendRow) -> f64 {
        (row.y - self.mean_y - self.slope() * (row.x - self.mean_x)).abs()
    }

    fn residual_squares(&self) -> f64 {
        self.yy - self.slope() * self.xy
    }
}

fn finite_rows(x: &[f64], y: &[f64]) -> Vec<TrendRow> {
    let rows = x.iter().zip(y).enumerate().map(|(index, (&x, &y))| TrendRow { index, x, y });
    rows.filter(|row| row.x.is_finite() && row.y.is_finite()).collect()
}

fn fewest_kept(rows: usize) -> usize {
    rows - rows / 4
}

/// The log of the F test's p-value for keeping only some rows, times the ways to choose them.
fn ln_adjusted_p(whole: Sums, kept: Sums) -> f64 {
    let dropped = whole.count - kept.count;
    // Below this, a sum of squares is rounding.
    let left = kept.residual_squares().max(1e-14 * whole.yy);
    let removed = whole.residual_squares() - left;
    if removed.is_nan() || removed <= 0.0 {
        return 0.0;
    }
    let ln_ways = lgamma(whole.count + 1.0) - lgamma(kept.count + 1.0) - lgamma(dropped + 1.0);
    ln_ways + Beta { a: (kept.count - 2.0) / 2.0, b: dropped / 2.0 }.ln_cdf(log(left / removed))
}

/// The line that best fits its nearest three quarters of the rows, which it leaves in any order.
fn least_trimmed_squares(rows: &mut [TrendRow]) -> Option<Sums> {
    rows.sort_by(|a, b| a.x.total_cmp(&b.x));
    let spaced = |count: usize| -> Vec<TrendRow> {
        let count = count.min(rows.len());
        (0..count).map(|pick| rows[pick * rows.len() / count]).collect()
    };
    let (starts, mut trial) = (spaced(STARTING_ROWS), spaced(TRIAL_ROWS));
    let best = (0..starts.len())
        .flat_map(|second| (0..second).map(move |first| [first, second]))
        .filter_map(|pair| concentrate(Sums::of(&pair.map(|pick| starts[pick])), &mut trial, 3))
        .min_by(|a, b| a.residual_squares().total_cmp(&b.residual_squares()))?;
    concentrate(best, rows, 10)
}

/// Refits `line` to its nearest rows `steps` times; no step makes the fit to those rows worse.
fn concentrate(mut line: Sums, rows: &mut [TrendRow], steps: usize) -> Option<Sums> {
    let kept = fewest_kept(rows.len());
    for _ in 0..steps {
        rows.select_nth_unstable_by(kept - 1, |a, b| line.miss(a).total_cmp(&line.miss(b)));
        line = Some(Sums::of(&rows[..kept])).filter(|line| line.slope().is_finite())?;
    }
    Some(line)
}
