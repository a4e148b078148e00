//! Measures the coverage, false alarms and power that `docs/methods.md` quotes, in percent.
//!
//! Arguments pick sections by name; without any, all run.

mod comparisons;
#[path = "../../tests/stats/dice.rs"]
mod dice;
mod gates;
mod shapes;

use dice::{Dice, share};

const SEEDS: [usize; 3] = [12, 40, 80];

fn main() {
    let sections: [(&str, fn()); 8] = [
        ("estimates", gates::estimates),
        ("gates", gates::gates),
        ("stopping", gates::stopping),
        ("comparisons", comparisons::comparisons),
        ("quantiles", comparisons::quantiles),
        ("groups", shapes::groups),
        ("responses", shapes::responses),
        ("trends", shapes::trends),
    ];
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    for (name, measure) in sections {
        if chosen.is_empty() || chosen.iter().any(|choice| choice == name) {
            println!("\n{name}");
            measure();
        }
    }
}

/// Prints how often an experiment comes out true with each of the usual numbers of seeds.
fn measure(label: &str, trials: usize, experiment: impl Fn(&mut Dice, usize) -> bool) {
    measure_at(&SEEDS, label, trials, experiment);
}

fn measure_at(
    sizes: &[usize],
    label: &str,
    trials: usize,
    experiment: impl Fn(&mut Dice, usize) -> bool,
) {
    let source = format!("{label} ({trials} trials)");
    print_row(sizes, &source, |n| share(trials, |dice| experiment(dice, n)));
}

fn print_row(sizes: &[usize], label: &str, chance: impl Fn(usize) -> f64) {
    let figures: Vec<String> =
        sizes.iter().map(|&n| format!("{:6.2}", 100.0 * chance(n))).collect();
    println!("  {label:<72} {}  n = {sizes:?}", figures.join(" "));
}
