//! Agreement with `oracle.json`: the answers of NumPy 2.4.6, SciPy 1.17.1, statsmodels 0.15.0,
//! diptest 0.12.0 and lifelines 0.30.3 on random samples. The file states its own conventions.

use serde_json::Value;
use sweepgate_stats::Pairing::Paired;
use sweepgate_stats::*;

fn cases(section: &str) -> Vec<Value> {
    let oracle: Value = serde_json::from_str(include_str!("oracle.json")).unwrap();
    let cases = oracle[section].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|item| item.as_f64().unwrap()).collect()
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

fn censored(case: &Value) -> Vec<bool> {
    let indices = numbers(&case["censored_indices"]);
    (0..numbers(&case["values"]).len()).map(|index| indices.contains(&(index as f64))).collect()
}

/// A null stands for an unbounded or undefined value.
#[track_caller]
fn agrees(actual: f64, expected: &Value) {
    let close = expected.as_f64().map_or(!actual.is_finite(), |expected| {
        (actual - expected).abs() <= 1e-9 * expected.abs().max(1.0)
    });
    assert!(close, "{actual} is not {expected}");
}

#[track_caller]
fn interval_agrees(actual: Interval, expected: &Value) {
    agrees(actual.low, &expected[0]);
    agrees(actual.high, &expected[1]);
}

#[test]
fn means_and_their_intervals_agree() {
    for case in cases("samples") {
        let values = numbers(&case["values"]);
        let estimate = Sample::mean(&values).estimate(0.95);
        agrees(estimate.value, &case["mean"]);
        let student = one_sample_t(&values).estimate(0.95).interval;
        interval_agrees(student, &case["t_ci"]);
        assert!(
            is_thin(&values) || student.ends().iter().all(|&end| estimate.interval.contains(end))
        );
        agrees(one_sample_t(&values).standard_error * (values.len() as f64).sqrt(), &case["sd"]);
    }
}

#[test]
fn quantiles_and_their_intervals_agree() {
    for case in cases("samples") {
        let values = numbers(&case["values"]);
        let in_order = sorted(values.clone());
        for (index, q) in [0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0].into_iter().enumerate() {
            agrees(quantile(&in_order, q), &case["quantiles"][index]);
            agrees(Sample::Quantile(&values, q).value(), &case["quantiles"][index]);
            agrees(Sample::Quantile(&values, q).estimate(0.95).value, &case["quantiles"][index]);
        }
        let at_95 = [0.25, 0.5, 0.9].map(|q| (q, 0.95, &case["order_ci"][q.to_string()]));
        for (q, level, expected) in at_95.into_iter().chain([(0.5, 0.9, &case["median_ci_90"])]) {
            let rank = |end: usize| expected["ranks"][end].as_u64().map(|rank| rank as usize);
            assert_eq!(quantile_ranks(values.len(), q, level), (rank(0), rank(1)));
            interval_agrees(quantile_interval(&in_order, q, level), &expected["ci"]);
            interval_agrees(Sample::Quantile(&values, q).estimate(level).interval, &expected["ci"]);
        }
    }
}

#[test]
fn dips_agree_raw_and_with_ties_spread() {
    for case in cases("samples") {
        let values = numbers(&case["values"]);
        let free = values.iter().zip(censored(&case)).filter(|(_, capped)| !capped);
        let prepared = spread_ties(&sorted(free.map(|(value, _)| *value).collect()));
        for (values, expected) in
            [(sorted(values), &case["dip"]), (prepared, &case["dip_prepared"])]
        {
            if !expected.is_null() {
                agrees(dip(&values), &expected["statistic"]);
            }
            if let Some(p) = expected["p"].as_f64() {
                let ours = dip_p(dip(&values), values.len());
                assert!((ours - p).abs() < 0.03, "{}: {ours} is not {p}", case["name"]);
            }
        }
    }
}

#[test]
fn survival_curves_reach_a_half_at_the_same_time() {
    for case in cases("samples") {
        let curve = kaplan_meier(&numbers(&case["values"]), &censored(&case));
        let median = curve.iter().find(|step| step.survival <= 0.5 + 1e-9);
        agrees(median.map_or(f64::NAN, |step| step.time), &case["km_median"]);
    }
}

#[test]
fn rate_intervals_and_binomial_tails_agree() {
    for case in cases("rates") {
        let (k, n) = (count(&case["k"]), count(&case["n"]));
        interval_agrees(rate_interval(k, n, 0.95), &case["clopper_pearson"]);
        agrees(binomial_at_least(k, n, 0.5), &case["p_greater_than_half"]);
        agrees(binomial_at_most(n - k, n, 0.5), &case["p_greater_than_half"]);
    }
}

#[test]
fn paired_differences_agree() {
    for case in cases("paired") {
        let (a, b) = (numbers(&case["a"]), numbers(&case["b"]));
        let difference = paired_t(&b, &a);
        agrees(difference.mean, &case["mean_diff"]);
        agrees(mcnemar(count(&case["wins"]), count(&case["losses"])), &case["sign_p"]);
        let is_degenerate = degeneracy(Sample::mean(&b), Sample::mean(&a), Paired).is_some();
        assert_eq!(is_degenerate, case["paired_t"].is_null());
        if !is_degenerate {
            interval_agrees(difference.interval(0.95), &case["diff_ci"]);
            interval_agrees(difference.interval(0.9), &case["diff_ci_90"]);
            agrees(difference.p(), &case["paired_t"]["p"]);
            agrees(difference.t(), &case["paired_t"]["t"]);
        }
        if case["name"] == "zero_one" {
            agrees(contrast(Sample::Rate(&b), Sample::Rate(&a), 1.0, Paired).p(), &case["sign_p"]);
        }
    }
}

#[test]
fn exact_tests_agree() {
    for case in cases("mcnemar") {
        agrees(mcnemar(count(&case["only_a"]), count(&case["only_b"])), &case["p"]);
    }
    for case in cases("fisher") {
        let [a, b] = [0, 1].map(|row| [0, 1].map(|column| count(&case["table"][row][column])));
        agrees(fisher_exact(a[0], a[0] + a[1], b[0], b[0] + b[1]), &case["p"]);
    }
}

#[test]
fn holm_adjustments_agree() {
    for case in cases("holm") {
        let adjusted = holm(&numbers(&case["p"]));
        for (index, expected) in case["adjusted"].as_array().unwrap().iter().enumerate() {
            agrees(adjusted[index], expected);
        }
    }
}

#[test]
fn ratios_agree() {
    for case in cases("ratios") {
        let ratio = Sample::ratio(&numbers(&case["num"]), &numbers(&case["den"])).infer();
        agrees(ratio.value, &case["estimate"]);
        // The reference is the plain jackknife's interval, which ours only widens.
        let Interval { low, high } = ratio.interval_as_seen(0.95);
        assert!(numbers(&case["ci"]).iter().all(|end| (low - 1e-9..high + 1e-9).contains(end)));
    }
}

#[test]
fn least_squares_lines_agree() {
    for case in cases("ols") {
        let x = numbers(&case["x"]);
        let line = trend::fit_line(&x, &numbers(&case["y"])).unwrap();
        agrees(line.slope, &case["slope"]);
        agrees(line.intercept, &case["intercept"]);
        agrees(line.r2, &case["r2"]);
        interval_agrees(line.slope_estimate(0.95).interval, &case["slope_ci"]);
        let half_width = line.intercept_estimate(0.95).interval.high - line.intercept;
        agrees(half_width / t_quantile(0.975, x.len() as f64 - 2.0), &case["intercept_se"]);
    }
}

#[test]
fn only_zombie_health_at_levels_52_and_62_leaves_its_line() {
    for case in cases("ols") {
        let x = numbers(&case["x"]);
        let rows = trend::off_trend(&x, &numbers(&case["y"])).map_or(vec![], |found| found.rows);
        let levels: Vec<f64> = rows.iter().map(|&row| x[row]).collect();
        let expected = if case["name"] == "zombie_health" { vec![52.0, 62.0] } else { vec![] };
        assert_eq!(levels, expected, "{}", case["name"]);
    }
}
