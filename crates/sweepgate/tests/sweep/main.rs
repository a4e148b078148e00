//! `run`, `plan`, `report` and `replay` on the real binary.

#[path = "../common/mod.rs"]
mod common;

mod assumptions;
mod commands;
mod flags;
mod groups;
mod items;
mod labels;
mod outcomes;
mod report;
mod situations;
mod until_decided;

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

/// A table of JSON rows: those that `rows` gives for each of the two blocks' seeds.
fn rows(options: &str, rows: impl Fn(u64) -> Vec<serde_json::Value>, rest: &str) -> Sandbox {
    let mut lines = String::new();
    for (seed, mut row) in
        (0..80).flat_map(|seed| rows(seed).into_iter().map(move |row| (seed, row)))
    {
        row["seed"] = seed.into();
        writeln!(lines, "{row}").unwrap();
    }
    let sandbox =
        Sandbox::with_spec(&format!("data: {{file: runs.jsonl, {options}}}\n{BLOCKS}{rest}"));
    sandbox.write("runs.jsonl", lines);
    sandbox
}

/// True on `percent` of each block's seeds, and on more of the same seeds as `percent` grows.
fn wins(percent: u64, seed: u64) -> bool {
    seed * 17 % 40 * 100 < percent * 40
}

/// The group of a report whose `by` is that.
#[track_caller]
fn group<'a>(
    report: &'a serde_json::Value,
    stat: &str,
    by: serde_json::Value,
) -> &'a serde_json::Value {
    let mut groups = report["groups"].as_array().unwrap().iter();
    groups
        .find(|group| group["stat"] == stat && group["by"] == by)
        .unwrap_or_else(|| panic!("no {stat} {by}"))
}
