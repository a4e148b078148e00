//! `run`, `plan`, `report` and `replay` on the real binary.

#[path = "../common/mod.rs"]
mod common;

mod assumptions;
mod commands;
mod flags;
mod labels;
mod outcomes;
mod report;

use std::fmt::Write;

use common::Sandbox;

const BLOCKS: &str = "seeds: {A: {from: 0, count: 40}, B: {from: 40, count: 40}}\n";

fn coin(rest: &str) -> Sandbox {
    Sandbox::with_spec(&format!("model: coin\n{BLOCKS}{rest}"))
}

/// A table of runs in which each of `arms` has `x(arm, seed)` on the two blocks' seeds.
fn table(arms: &[&str], x: impl Fn(usize, u64) -> f64, rest: &str) -> Sandbox {
    let mut csv = String::from("arm,seed,x\n");
    for (index, arm) in arms.iter().enumerate() {
        (0..80).for_each(|seed| writeln!(csv, "{arm},{seed},{}", x(index, seed)).unwrap());
    }
    let sandbox = Sandbox::with_spec(&format!("data: {{file: runs.csv}}\n{BLOCKS}{rest}"));
    sandbox.write("runs.csv", csv);
    sandbox
}

/// A bell-shaped spread from about -1 to 1, the same in both blocks.
fn bell(seed: u64) -> f64 {
    let even = ((seed * 17 % 40) as f64 - 19.5) / 20.0;
    (even + even.powi(3)) / 2.0
}
