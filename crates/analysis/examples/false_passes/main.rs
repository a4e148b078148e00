//! Prints the tables of false passes and power in `docs/methods.md`.
//!
//! Arguments are the number of trials, and then words that a case's name must hold. With
//! `--until-decided` last, the sweeps play until decided.

mod cases;
mod simulate;

use simulate::{Case, Claim};

const SEEDS: [u64; 4] = [20, 40, 80, 200];
const MAX_SEEDS: u64 = 1_000;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let trials = arguments.next().and_then(|text| text.parse().ok()).unwrap_or(4_000);
    let mut words: Vec<String> = arguments.collect();
    let until_decided = words.pop_if(|word| word == "--until-decided").is_some();
    let seeds: &[u64] = if until_decided { &[MAX_SEEDS] } else { &SEEDS };
    println!("| Case | Allowed | Wrong | Power |\n|---|---|---|---|");
    let cases = cases::all().into_iter();
    for case in
        cases.filter_map(|case| if until_decided { played_until_decided(case) } else { Some(case) })
    {
        if !words.iter().all(|word| case.name.contains(word)) {
            continue;
        }
        let row = |is_true: bool, decimals: usize| {
            let trials = if is_true { trials / 4 } else { trials } / case.cost;
            let percent = |seeds| 100.0 * case.share(is_true, seeds, trials);
            Vec::from_iter(seeds.iter().map(|&n| format!("{:.decimals$}", percent(n)))).join(" / ")
        };
        let allowed = 100.0 * case.allowed;
        println!("| {} | {allowed} | {} | {} |", case.name, row(false, 1), row(true, 0));
    }
}

/// `None` for a case that is not about a gate's verdict on as many seeds as it likes.
fn played_until_decided(case: Case) -> Option<Case> {
    let is_fixed = ["stop_early", "require"].iter().any(|key| case.specs[0].contains(key));
    let key = format!("\nuntil_decided: {{max_seeds: {MAX_SEEDS}}}");
    (matches!(case.claim, Claim::Accepted | Claim::Rejected) && !is_fixed)
        .then(|| Case { specs: case.specs.clone().map(|spec| spec + &key), ..case })
}
