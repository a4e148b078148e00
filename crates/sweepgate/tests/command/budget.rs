//! `run --budget`, and playing until decided on a program.

use crate::{SEED, bot};

/// Wins every other seed, and never ends seed 26 while the file `STALL` is there.
const STALLS: &str = r#"[ $1 = 26 ] && [ -e "STALL" ] && sleep 600
echo "{\"won\": $(( $1 % 2 )), \"x\": $(( $1 % 7 ))}""#;

#[test]
fn a_budget_ends_play_and_the_same_command_goes_on() {
    let outside = crate::common::Sandbox::new();
    let script =
        STALLS.replace("STALL", &outside.write("stall", "").path("stall").to_string_lossy());
    let sandbox = bot(&script, SEED, "", 10, "gates: ['rate(won) > 20%', 'rate(won) < 68%']");
    let run = |budget| sandbox.run(&["run", "spec.yaml", "--budget", budget, "--json"]);

    let cut = run("4s").exits(3).json();
    assert!(cut["runs"].as_u64().unwrap() <= 25 && cut["failed"] == 0, "{cut}");
    assert_eq!(cut["until_decided"]["out_of_time"], true);
    assert_eq!(sandbox.run(&["report", "spec.yaml", "--json"]).exits(3).json(), cut);

    std::fs::remove_file(outside.path("stall")).unwrap();
    let whole = run("1h").exits(0).json();
    assert_eq!(whole["until_decided"]["out_of_time"], false);
    assert!(sandbox.played() <= whole["runs"].as_u64().unwrap() - cut["runs"].as_u64().unwrap());
}

#[test]
fn a_game_that_only_fails_is_incomplete_under_a_budget_too() {
    let sandbox = bot("exit 1", SEED, "", 10, "gates: ['rate(won) > 20%']");
    sandbox.run(&["run", "spec.yaml", "--budget", "1h"]).exits(4).says("runs failed");
}

#[test]
fn a_game_with_batches_is_started_once_for_each_doubling_of_its_seeds() {
    let outside = crate::common::Sandbox::new();
    let script = r#"echo $1 >> "$STARTS"
for seed in $(seq $1 $2); do echo "{\"seed\": $seed, \"won\": $(( seed % 2 ))}"; done"#;
    let section = format!("batch: 100, env: {{STARTS: '{}'}}", outside.path("starts").display());
    let rest = "gates: ['rate(won) > 50%']\nuntil_decided: {max_seeds: 260}";
    let sandbox = bot(script, "'{seed}', '{last_seed}'", &section, 300, rest);
    assert_eq!(sandbox.sweep(3)["runs"], 260);
    assert!(outside.read("starts").lines().count() <= 7, "{}", outside.read("starts"));
}

#[test]
fn several_rows_of_a_seed_count_as_one_seed_of_the_stored_sweep() {
    let script = r#"for row in 1 2 3; do echo "{\"won\": 1, \"x\": $1}"; done"#;
    let rest = "gates: ['rate(won) > 30%']";
    let sandbox = bot(script, SEED, "output: {per_seed: all}", 50, rest);
    sandbox.sweep(0);
    let report = sandbox.run(&["run", "spec.yaml", "--until-decided", "--json"]).exits(0).json();
    assert_eq!(report["runs"], 20);
    let results = sweepgate_sweep::Results::open(&sandbox.path("results/spec")).unwrap();
    let counted = results.counted_runs(&results.last_sweep().cells[0]).unwrap();
    assert_eq!(counted.run_count(), 20);
}
