//! The daily loop: `history`, `prune`, `diff --stat` and `run --against`.

mod against;
mod history;
mod revisions;
mod stats;

use std::process::Command;

use crate::common::Sandbox;

const GATE: &str = "gates: ['rate(won) > 50%']";

/// Wins `$chance` of each hundred seeds in a row; `$shuffle` decides which.
const BOT: &str = r#". ./rules.sh
for seed in $(seq $1 $2); do
  roll=$(( seed * shuffle % 100 ))
  side=$(( seed % 2 ))
  echo "{\"seed\": $seed, \"won\": $(( roll < chance - side * handicap )), \"roll\": $roll, \"side\": $side}"
done"#;

fn game(rest: &str) -> Sandbox {
    let sandbox = crate::bot(BOT, "'{seed}', '{last_seed}'", "batch: 100", 200, rest);
    set_rules(&sandbox, "chance=70");
    sandbox
}

fn set_rules(sandbox: &Sandbox, rules: &str) {
    sandbox.write("rules.sh", format!("shuffle=37 handicap=0 {rules}\n"));
}

#[track_caller]
fn git(sandbox: &Sandbox, args: &str) -> String {
    let ran = Command::new("git")
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
        .args(args.split(' '))
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(ran.status.success(), "{ran:?}");
    String::from_utf8(ran.stdout).unwrap().trim().to_owned()
}

fn commit(sandbox: &Sandbox) {
    sandbox.write(".gitignore", "results\n");
    for args in ["init -q", "add .", "commit -qm change"] {
        git(sandbox, args);
    }
}
