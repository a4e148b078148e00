//! Every stat and form of gate, on games that are hard for it.

use crate::simulate::{Case, Claim, Draw, Row, normal};

const UNSEEDED: &str = "command: {run: [game, '{knobs}'], seeded: false}\n";
const TWO_ARMS: &str = "arms: {a: {set: {k: 1}}, b: {set: {k: 2}}}\n";
const TWENTY_CELLS: &str = "grid: {k: {from: 1, to: 20, step: 1}}\n";
/// The mean of a lognormal value with σ = 1.
const SKEWED_MEAN: &str = "1.648721";

pub fn all() -> Vec<Case> {
    [one_cell(), means(), against_an_arm(), whole_sweeps()].into_iter().flatten().collect()
}

/// `check` has `T` where the threshold goes: first the truth, then a value that makes it clearly true.
fn gate(
    name: &'static str,
    check: &str,
    thresholds: [&str; 2],
    game: fn(&mut Draw) -> Row,
) -> Case {
    let is_band = check.contains("between") || check.contains("within");
    let specs = thresholds.map(|at| format!("gates: ['{}']\n", check.replace('T', at)));
    let allowed = if is_band { 0.05 } else { 0.025 };
    Case { name, allowed, specs, game, claim: Claim::Accepted, cost: 1 }
}

impl Case {
    fn with(self, more: &str) -> Self {
        Self { specs: self.specs.map(|spec| spec + more), ..self }
    }
}

fn x(value: f64) -> Row {
    vec![("x", value.into())]
}

fn bell(draw: &mut Draw) -> Row {
    x(draw.normal())
}

fn skewed(draw: &mut Draw) -> Row {
    x(draw.normal().exp())
}

/// A pace that is lognormal with σ = 1, over a time of 1 to 3.
fn paced(draw: &mut Draw) -> Row {
    let time = 1.0 + 2.0 * draw.own.uniform();
    vec![("x", (time * draw.normal().exp()).into()), ("y", time.into())]
}

fn one_cell() -> Vec<Case> {
    vec![
        gate("Rate of 50%", "rate(x > 0) > T", ["50%", "30%"], bell),
        gate("Rate of 10%", "rate(x > 1.281552) < T", ["10%", "25%"], bell),
        gate("Rate, band", "rate(x > 0) between T and 80%", ["50%", "20%"], bell),
        gate("Rate, `stop_early`", "rate(x > 0) > T", ["50%", "30%"], bell)
            .with("stop_early: true"),
        gate("Median", "median(x) > T", ["0", "-0.5"], bell),
        gate("`p90`", "p90(x) < T", ["1.281552", "2.5"], bell),
        gate("Median, band", "median(x) between T and 1", ["0", "-1"], bell),
        gate("Ratio, skewed pace, `>`", "ratio(x, y) > T", [SKEWED_MEAN, "1"], paced),
        gate("Ratio, skewed pace, `<`", "ratio(x, y) < T", [SKEWED_MEAN, "3.5"], paced),
        gate("Ratio, band", "ratio(x, y) between 0.8 and T", [SKEWED_MEAN, "3.5"], paced),
    ]
}

fn means() -> Vec<Case> {
    let jackpots = |draw: &mut Draw| x(10.0 + if draw.own.uniform() < 0.02 { 500.0 } else { 0.0 });
    let on_noise = |draw: &mut Draw| {
        x(20.0 * draw.shared.uniform() + if draw.own.uniform() < 0.02 { 500.0 } else { 0.0 })
    };
    let early_deaths = |draw: &mut Draw| x(if draw.own.uniform() < 0.03 { 60.0 } else { 400.0 });
    let mostly_zeros = |draw: &mut Draw| {
        x(if draw.own.uniform() < 0.1 { 100.0 * draw.own.uniform() } else { 0.0 })
    };
    vec![
        gate("Mean, normal", "mean(x) > T", ["0", "-0.5"], bell),
        gate("Mean, skewed, `>`", "mean(x) > T", [SKEWED_MEAN, "1"], skewed),
        gate("Mean, skewed, `<`", "mean(x) < T", [SKEWED_MEAN, "3.5"], skewed),
        gate("Mean, skewed, band", "mean(x) between 0.8 and T", [SKEWED_MEAN, "3.5"], skewed),
        gate(
            "Mean, rare early deaths under a cap",
            "mean(least(x, 360)) > T",
            ["351", "280"],
            early_deaths,
        ),
        gate("Mean, mostly zeros", "mean(x) < T", ["5", "25"], mostly_zeros),
        gate("Mean, 2% jackpots on a constant", "mean(x) < T", ["20", "100"], jackpots),
        gate("Mean, 2% jackpots on noise, with `range`", "mean(x) < T", ["20", "100"], on_noise)
            .with("metrics: {x: {range: [0, 520]}}"),
        gate("Mean, 2% jackpots on noise, **no `range`**", "mean(x) < T", ["20", "100"], on_noise),
    ]
}

fn against_an_arm() -> Vec<Case> {
    // The first arm differs from the second on 2% of seeds, or on 4%.
    let rarely_dies = |draw: &mut Draw| {
        let dies = draw.cell == 0 && draw.own.uniform() < 0.02;
        x(if dies { 0.0 } else { 50.0 + 100.0 * draw.shared.uniform() })
    };
    let rarely_soars = |draw: &mut Draw| {
        let soars = draw.cell == 0 && draw.own.uniform() < 0.04;
        x(if soars { 1000.0 } else { 100.0 * draw.shared.uniform() })
    };
    let doubled = |draw: &mut Draw| x(draw.normal().exp() * if draw.cell == 0 { 2.0 } else { 1.0 });
    // Rates of 60% and 50%.
    let ahead = |draw: &mut Draw| x(draw.normal() + if draw.cell == 0 { 0.253347 } else { 0.0 });
    let paired = [
        gate("Mean against an arm", "mean(x) > b - T", ["0", "0.5"], bell),
        gate("Mean against a multiple, skewed", "mean(x) < T * b", ["2", "4"], doubled),
        gate(
            "Mean near an almost identical arm",
            "mean(x) within T of b",
            ["2", "20"],
            rarely_dies,
        ),
        gate("Median against an arm", "median(x) > b - T", ["0", "0.7"], bell),
        gate(
            "Median near an almost identical arm",
            "median(x) within T of b",
            ["2.083333", "20"],
            rarely_soars,
        ),
        gate("Rate against an arm, with a margin", "rate(x > 0) > b T", ["+ 10%", "- 15%"], ahead),
        gate("Rate against a multiple", "rate(x > 0) > T * b", ["1.2", "0.7"], ahead),
        gate("Rate near an arm", "rate(x > 0) within T of b", ["10%", "35%"], ahead),
        gate("Ratio against an arm", "ratio(x, y) > T * b", ["1", "0.5"], paced),
    ];
    let unpaired = [
        gate("Unpaired mean, skewed", "mean(x) < T * b", ["2", "5"], doubled),
        gate("Unpaired median", "median(x) > b - T", ["0", "0.9"], bell),
        gate("Unpaired rate", "rate(x > 0) > b T", ["+ 10%", "- 20%"], ahead),
        gate("Unpaired ratio", "ratio(x, y) > T * b", ["1", "0.4"], paced),
    ];
    let all = paired.into_iter().chain(unpaired.map(|case| case.with(UNSEEDED)));
    all.map(|case| case.with(TWO_ARMS)).collect()
}

fn whole_sweeps() -> Vec<Case> {
    let apart = |draw: &mut Draw| x(normal(&mut draw.own).exp());
    let best_of_twenty =
        |case: Case| Case { cost: 4, ..case.with(TWENTY_CELLS).with("accept: any") };
    let sweep = |name, allowed, spec: String, claim, game| Case {
        name,
        allowed,
        specs: [spec.clone(), spec],
        game,
        claim,
        cost: 4,
    };
    let one_has_two_modes = |draw: &mut Draw| {
        let is_upper = draw.is_true && draw.cell == 0 && draw.own.uniform() < 0.5;
        x(normal(&mut draw.own) + if is_upper { 6.0 } else { 0.0 })
    };
    let nerfed = |draw: &mut Draw| {
        x(draw.normal().exp() * if draw.is_true && draw.cell == 0 { 0.5 } else { 1.0 })
    };
    let fail_on = format!("{TWENTY_CELLS}show: [median(x)]\nfail_on: [bimodal, blocks_disagree]");
    vec![
        best_of_twenty(gate("Best of 20 cells, rate", "rate(x > 1) > T", ["50%", "30%"], apart)),
        best_of_twenty(gate(
            "Best of 20 cells, skewed mean",
            "mean(x) < T",
            [SKEWED_MEAN, "3.5"],
            apart,
        )),
        sweep(
            "`fail_on` both tested flags, 20 cells",
            0.05,
            fail_on,
            Claim::Flagged,
            one_has_two_modes,
        ),
        sweep("`diff`, skewed", 0.05, String::new(), Claim::Changed, nerfed),
        sweep("`diff`, skewed, unpaired, 1 to 5", 0.05, UNSEEDED.into(), Claim::Changed, nerfed),
    ]
}
