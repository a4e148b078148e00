//! Prints the tables of false passes and power in `docs/methods.md`.
//!
//! Arguments are the number of trials, and then words that a case's name must hold.

mod cases;
mod simulate;

const SEEDS: [u64; 4] = [20, 40, 80, 200];

fn main() {
    let mut arguments = std::env::args().skip(1);
    let trials = arguments.next().and_then(|text| text.parse().ok()).unwrap_or(4_000);
    let words: Vec<String> = arguments.collect();
    println!("| Case | Allowed | Wrong | Power |\n|---|---|---|---|");
    for case in cases::all() {
        if !words.iter().all(|word| case.name.contains(word)) {
            continue;
        }
        let row = |is_true: bool, decimals: usize| {
            let trials = if is_true { trials / 4 } else { trials } / case.cost;
            let percent = |seeds| 100.0 * case.share(is_true, seeds, trials);
            SEEDS.map(|seeds| format!("{:.decimals$}", percent(seeds))).join(" / ")
        };
        let allowed = 100.0 * case.allowed;
        println!("| {} | {allowed} | {} | {} |", case.name, row(false, 1), row(true, 0));
    }
}
