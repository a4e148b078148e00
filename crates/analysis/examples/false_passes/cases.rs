//! Every stat and form of gate, on games that are hard for it.

#[path = "regressions.rs"]
mod regressions;

use sweepgate_core::Value;

use crate::simulate::{Case, Claim, Draw, Row, Rows, normal};

const UNSEEDED: &str = "command: {run: [game, '{knobs}'], seeded: false}\n";
const TWO_ARMS: &str = "arms: {a: {set: {k: 1}}, b: {set: {k: 2}}}\n";
const TWENTY_CELLS: &str = "grid: {k: {from: 1, to: 20, step: 1}}\n";
/// The mean of a lognormal value with σ = 1.
const SKEWED_MEAN: &str = "1.648721";

pub fn all() -> Vec<Case> {
    [
        one_cell(),
        means(),
        against_an_arm(),
        whole_sweeps(),
        groups(),
        rows(),
        situations(),
        flags(),
        regressions::all(),
    ]
    .into_iter()
    .flatten()
    .collect()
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
    Case { name, allowed, specs, game, rows: Rows::One, claim: Claim::Accepted, cost: 1 }
}

impl Case {
    /// Adds scope keys to the gate.
    fn scoped(self, keys: &str) -> Self {
        let scoped = |spec: String| {
            spec.replacen("['", "[{check: '", 1).replacen("']", &format!("', {keys}}}]"), 1)
        };
        Self { specs: self.specs.map(scoped), ..self }
    }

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
        rows: Rows::One,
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

/// `x` is standard normal in group `g` 0, and two deviations higher in the others.
fn in_groups(draw: &mut Draw) -> Row {
    let group = (draw.own.next_u64() % 2) as f64;
    vec![("x", (draw.normal() + 2.0 * group).into()), ("g", group.into())]
}

fn groups() -> Vec<Case> {
    let causes = |draw: &mut Draw| {
        vec![(
            "cause",
            ["boss", "boss", "trap", "fall", "time"][draw.own.next_u64() as usize % 5].into(),
        )]
    };
    let floors = |draw: &mut Draw| {
        let floor = [0.1, 0.3, 0.05].iter().position(|&risk| draw.own.uniform() < risk);
        vec![("floor", (floor.unwrap_or(2) as f64).into()), ("won", floor.is_none().into())]
    };
    let curve = |draw: &mut Draw| {
        let length = 2 + draw.own.next_u64() % 2;
        vec![(
            "hp",
            (0..length)
                .map(|at| Value::from(draw.normal() + (at as f64 - 1.0).abs() * 2.0))
                .collect(),
        )]
    };
    let on_the_limit = |draw: &mut Draw| {
        let group = draw.own.next_u64() % 20;
        let chance = if draw.is_true && group == 0 { 0.0 } else { 0.8 };
        vec![("won", (draw.own.uniform() < chance).into()), ("g", (group as f64).into())]
    };
    let twenty = gate(
        "Rejecting 20 groups that are all on the limit",
        "rate(won) > T",
        ["80%", "80%"],
        on_the_limit,
    );
    vec![
        gate("`where`, rate", "rate(x > 0 where g == 0) > T", ["50%", "25%"], in_groups),
        gate("`where`, mean", "mean(x where g == 0) > T", ["0", "-0.7"], in_groups),
        gate("`where`, against an arm", "mean(x where g == 0) > b - T", ["0", "1"], in_groups)
            .with(TWO_ARMS),
        gate("`by`, rate", "rate(x > 0) > T", ["50%", "25%"], in_groups).scoped("by: g"),
        gate("`by`, median", "median(x) > T", ["0", "-0.7"], in_groups).scoped("by: g"),
        gate("`share`", "share(cause) < T", ["40%", "60%"], causes),
        gate("`dropoff`", "dropoff(floor, not won) < T", ["30%", "50%"], floors),
        gate("`.*`", "mean(hp.*) > T", ["0", "-0.5"], curve),
        Case { claim: Claim::Rejected, ..twenty.scoped("by: g") },
    ]
}

fn rows() -> Vec<Case> {
    let identical = [
        gate("12 identical rows a seed, rate", "rate(x > 0) > T", ["50%", "30%"], bell),
        gate("12 identical rows a seed, median", "median(x) > T", ["0", "-0.5"], bell),
    ];
    let uneven = [
        gate("1 to 8 related rows a seed, rate", "rate(x > 0) > T", ["50%", "30%"], bell),
        gate("1 to 8 related rows a seed, mean", "mean(x) > T", ["0", "-0.5"], bell),
        gate("1 to 8 related rows a seed, median", "median(x) > T", ["0", "-0.5"], bell),
        gate(
            "1 to 8 related rows a seed, against an arm",
            "rate(x > 0) > b - T",
            ["0%", "20%"],
            bell,
        )
        .with(TWO_ARMS),
    ];
    let with = |rows| move |case| Case { rows, cost: 4, ..case };
    identical.into_iter().map(with(Rows::Identical)).chain(uneven.map(with(Rows::Uneven))).collect()
}

/// In `HEROES`, `a` is ahead of the others by `edge`, and the first side by `seat`.
fn duel(draw: &mut Draw, edge: f64, seat: f64) -> Row {
    let lead = f64::from(draw.cell / 3 == 0) - f64::from(draw.cell.is_multiple_of(3));
    vec![("won", (draw.normal() + edge * lead + seat > 0.0).into())]
}

const HEROES: &str =
    "grid: {p1: [a, b, c], p2: [a, b, c]}\nversus: {sides: [p1, p2], score: won}\n";

fn situations() -> Vec<Case> {
    const LEVELS: &str = "grid: {k: [1, 2, 3]}\n";
    const CANDIDATES: &str = "grid: {hp: [1, 2, 3, 4, 5], k: [1, 2, 3]}\nacross: k\naccept: any\n";
    let by_level = |draw: &mut Draw| x(draw.normal() + (draw.cell % 3) as f64 - 1.0);
    // Rates of 70%, 50% and 50%.
    let one_step = |draw: &mut Draw| x(draw.normal() + if draw.cell == 0 { 0.524401 } else { 0.0 });
    let one_hard_level = |draw: &mut Draw| {
        x(normal(&mut draw.own) + if draw.cell.is_multiple_of(3) { 0.0 } else { 2.0 })
    };
    // `a` scores 55%.
    let roster = |draw: &mut Draw| duel(draw, 0.125661, 0.0);
    let cases = [
        gate("`over`, rate", "rate(x > 0) > T", ["50%", "35%"], by_level)
            .scoped("over: k")
            .with(LEVELS),
        gate("`over`, mean", "mean(x) > T", ["0", "-0.4"], by_level).scoped("over: k").with(LEVELS),
        gate("`over`, median", "median(x) > T", ["0", "-0.5"], by_level)
            .scoped("over: k")
            .with(LEVELS),
        gate("`along`, rate", "rate(x > 0) never falls by T", ["20%", "45%"], one_step)
            .scoped("along: k")
            .with(LEVELS),
        gate("`along`, mean", "mean(x) never falls by T", ["0.524401", "1"], one_step)
            .scoped("along: k")
            .with(LEVELS),
        gate("A target for each level", "mean(x) > goal - T", ["0", "0.5"], by_level)
            .with(LEVELS)
            .with("targets: {goal: {k: {1: -1, 3: 1}}}"),
        gate(
            "Best of 5 candidates `across` 3 levels",
            "rate(x > 0) > T",
            ["50%", "30%"],
            one_hard_level,
        )
        .with(CANDIDATES),
        gate("`versus`, band by player", "mean(score) between 30% and T", ["55%", "70%"], roster)
            .scoped("by: player")
            .with(HEROES),
    ];
    cases.map(|case| Case { cost: 4, ..case }).into()
}

fn flags() -> Vec<Case> {
    let flag = |name, spec: &str, game| Case {
        name,
        allowed: 0.05,
        specs: [spec.to_owned(), spec.to_owned()],
        game,
        rows: Rows::One,
        claim: Claim::Flagged,
        cost: 4,
    };
    // A long run wins more and is offered the card more often.
    let cards = |draw: &mut Draw| {
        let length = 1 + draw.own.next_u64() % 4;
        let takes = (0..length).filter(|_| draw.own.uniform() < 0.3).count();
        let help = if draw.is_true && takes > 0 { 0.3 } else { 0.0 };
        let copies = |count| std::iter::repeat_n(Value::from("card"), count).collect();
        let won = draw.own.uniform() < 0.17 * length as f64 + help;
        vec![("offered", copies(length as usize)), ("picked", copies(takes)), ("won", won.into())]
    };
    let items = "items: {cards: {taken: picked, offered: offered, outcome: won}}\nfail_on: [dominant, trap]";
    let flips = |draw: &mut Draw| {
        x(draw.normal() + if draw.is_true && draw.cell.is_multiple_of(4) { 0.7 } else { 0.0 })
    };
    let candidates = "grid: {hp: [1, 2, 3], k: [1, 2, 3]}\nacross: k\ngates: [mean(x) > -9]\nfail_on: order_flips";
    vec![
        flag("`dominant` or `trap`, a useless card that long runs see most", items, cards),
        // On the threshold, `a` scores 60%.
        flag("`hard_counter`", &format!("{HEROES}fail_on: hard_counter"), |draw| {
            duel(draw, if draw.is_true { 0.8 } else { 0.253347 }, 0.0)
        }),
        flag("`seat_bias`", &format!("{HEROES}fail_on: seat_bias"), |draw| {
            duel(draw, 0.0, if draw.is_true { 0.3 } else { 0.0 })
        }),
        flag("`order_flips`", candidates, flips),
    ]
}
