//! `init` in a project folder, and `init --bot`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::common::{Ran, Sandbox, cell, repo};
use crate::engines::is_installed;
use crate::stat;

fn files_in(dir: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = WalkDir::new(dir).into_iter().flatten().filter(|it| it.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(dir).unwrap().to_string_lossy().into_owned();
    files.map(|file| (name(file.path()), std::fs::read(file.path()).unwrap())).collect()
}

fn project(name: &str, program: &str) -> Option<Sandbox> {
    is_installed(program).then(|| {
        let sandbox = Sandbox::new();
        let files = files_in(&repo("crates/sweepgate/tests/command/projects").join(name));
        files.iter().for_each(|(path, content)| _ = sandbox.write(path, content));
        sandbox
    })
}

/// Runs `init`, and expects it to have written the spec and nothing else.
#[track_caller]
fn init(sandbox: &Sandbox, more: &[&str]) -> Ran {
    let before = files_in(&sandbox.path(""));
    let ran = sandbox.run(&[&["init"], more].concat()).exits(0);
    let mut after = files_in(&sandbox.path(""));
    after.remove("sweep.yaml").unwrap();
    assert_eq!(after, before);
    ran
}

/// Sweeps the spec on few seeds, with its grid and gate uncommented.
#[track_caller]
fn sweep_suggestions(sandbox: &Sandbox) -> Value {
    let uncommented = |spec: String, start: &str| spec.replace(start, &start[2..]);
    let spec =
        ["# grid", "#   ", "# gates"].into_iter().fold(sandbox.read("sweep.yaml"), uncommented);
    let spec = spec.replace("count: 20", "count: 2");
    let ran = sandbox.write("sweep.yaml", spec).run(&["run", "sweep.yaml", "--json"]);
    assert!(matches!(ran.code, Some(0 | 1 | 3)), "{ran:?}");
    ran.json()
}

fn gated_values(report: &Value, stat_name: &str) -> Vec<f64> {
    let names = report["cells"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    names.map(|name| stat(report, name, stat_name)).collect()
}

#[test]
fn totals_in_prose_from_a_literal_seed_are_one_run_a_seed() {
    let Some(sandbox) = project("python", "python3") else { return };
    (init(&sandbox, &[]).says("The harness is scripts/check_odds.py"))
        .says("The seed is written into scripts/check_odds.py:6")
        .says("only totals for its own 200 games, so one start is one run a seed")
        .says("Numbers that change the results: `hero_hp`");
    let spec = sandbox.read("sweep.yaml");
    assert!(spec.contains("step: 100003") && spec.contains("elapsed: {ignore: true}"), "{spec}");
    assert!(!spec.contains("PRICE") && !spec.contains("WIDTH"), "{spec}");
    let report = sweep_suggestions(&sandbox);
    let rates = gated_values(&report, "mean(win_rate)");
    assert!(rates[0] + 0.1 < rates[1] && rates[1] + 0.1 < rates[2], "{rates:?}");
    assert_eq!(cell(&report, "hero_hp=60")["pooled"]["runs"], 4);
}

#[test]
fn a_built_harness_that_appends_its_own_games_to_a_file_keeps_every_row() {
    let Some(sandbox) = project("node", "node") else { return };
    (init(&sandbox, &[]).says("The harness is lib/autoplay.js"))
        .says("its own 25 games")
        .says("The results are read from raids.csv")
        .says("`raider_dodge_chance`");
    let rates = gated_values(&sweep_suggestions(&sandbox), "rate(won)");
    assert!(rates[0] < rates[1] && rates[1] < rates[2], "{rates:?}");
    assert_eq!(sandbox.read("raids.csv"), "seed,won,health\n500,true,999\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_godot_scene_in_a_fresh_checkout_is_imported_and_read_from_its_user_folder() {
    let Some(sandbox) = project("godot", "godot") else { return };
    (init(&sandbox, &[]).says("The seed goes to `--seed`"))
        .says("playtest.json in user://")
        .says("`archer_damage`");
    let spec = sandbox.read("sweep.yaml");
    assert!(spec.contains("--import") && !spec.contains("icon_size"), "{spec}");
    sandbox.write("sweep.yaml", spec + "show: [median(left)]\n");
    let left = gated_values(&sweep_suggestions(&sandbox), "median(left)");
    assert!(left.is_sorted() || left.iter().rev().is_sorted(), "{left:?}");
    assert_ne!(left[0], left[2]);
}

#[test]
fn each_way_of_taking_a_seed_is_found_and_a_false_one_is_not_believed() {
    if !is_installed("python3") {
        return;
    }
    let options = "p = argparse.ArgumentParser()\np.add_argument('--seed', type=int, required=True)\n\
        p.add_argument('--games', type=int, default=1000)\n\
        p.add_argument('--boss-hp', type=int, default=40)\na = p.parse_args()";
    let row = "print(json.dumps({'seed': s, 'score': random.Random(s).random()}))";
    let (win, totals) = ("random.Random(s).random() < 0.5", "print(json.dumps({'wins': wins}))");
    for (script, in_spec) in [
        (format!("{options}\nfor s in range(a.seed, a.seed + a.games): {row}"), "batch: 10"),
        (format!("{options}\ns = a.seed\n{row}"), "boss_hp: 40"),
        (format!("s = int(os.environ.get('GAME_SEED', 0))\n{row}"), "GAME_SEED: \"{seed}\""),
        (format!("seed = s = int(sys.argv[1])\n{row}"), "- \"{seed}\""),
        (format!("SEED = 7\ns = SEED\n{row}"), "seed: {file: sim.py, at: SEED}"),
        (
            format!("wins = 0\nSEED = 1\nfor s in range(SEED, 50): wins += {win}\n{totals}"),
            "seeded: false",
        ),
        (
            format!(
                "wins = 0\nfor i in range(50):\n  s = random.Random(70 + i).random()\n  wins += {win}\n{totals}"
            ),
            "step: 100003",
        ),
        (
            format!("random.seed(3)\nwins = sum(random.random() > 1 for _ in range(9))\n{totals}"),
            "seed: {file: sim.py, pattern",
        ),
        ("SEED = 7\nprint(json.dumps({'score': random.random()}))".to_owned(), "seeded: false"),
    ] {
        let sandbox = Sandbox::new();
        init(
            sandbox.write("sim.py", format!("import argparse, json, os, random, sys\n{script}")),
            &[],
        );
        let spec = sandbox.read("sweep.yaml");
        assert!(spec.contains(in_spec), "{spec}");
        sandbox.write("sweep.yaml", spec.replace("count: 20", "count: 2"));
        sandbox.run(&["run", "sweep.yaml"]).exits(0);
    }
}

#[test]
fn a_slow_start_gets_a_batch_or_the_advice_to_serve() {
    let script = r#"sleep 0.6; for s in $(seq $2 $(($2 + ${4:-1} - 1))); do echo "{\"x\": $((s * 3))}"; done"#;
    let typed = ["--force", "--", "sh", "bot.sh", "--seed", "1", "--runs", "1"];
    let sandbox = Sandbox::new();
    init(sandbox.write("bot.sh", script), &typed[..6]).says("start-up").says("`serve: true`");
    sandbox.run(&[&["init"][..], &typed].concat()).exits(0).says("Start-up is most of a run");
    assert!(sandbox.read("sweep.yaml").contains("batch: 10"));
}

#[test]
fn a_typed_command_runs_in_a_copy_and_keeps_its_text() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sh", r#"echo Loading; printf 'seed,letters\n%s,%s\n' $2 ${#4} > rows.csv"#);
    init(&sandbox, &["--", "sh", "game.sh", "--seed", "1", "--version", "1.10"]).says("rows.csv");
    let report = sandbox.run(&["run", "sweep.yaml", "--json"]).exits(0).json();
    assert_eq!(stat(&report, "default", "median(letters)"), 4.0);
}

#[test]
fn a_project_without_a_harness_is_told_of_bots_and_a_broken_one_of_its_error() {
    let sandbox = Sandbox::new();
    sandbox
        .write("package.json", "{}")
        .write("deploy.js", "console.log(require('fs').rmSync('x'))");
    sandbox.run(&["init"]).exits(4).says("`init --bot node`");
    if is_installed("node") {
        sandbox.write("sim.js", "console.log(play(seed))");
        sandbox.run(&["init"]).exits(4).says("sim.js looks like a harness").says("ReferenceError");
    }
    assert!(!sandbox.path("sweep.yaml").exists());
}

#[test]
fn each_bot_plays_the_same_games_alone_and_served() {
    for (kind, program) in [("godot", "godot"), ("node", "node"), ("python", "python3")] {
        if !is_installed(program) {
            continue;
        }
        let sandbox = Sandbox::new();
        sandbox.write("balance.json", r#"{"slime": {"hp": 10}}"#);
        sandbox.run(&["init", "--bot", kind]).exits(0).says("stand-in").says("`slime_hp`");
        sandbox.run(&["init", "other.yaml", "--bot", kind]).exits(2).says("--force");
        let alone = sandbox.read("sweep.yaml").replace("count: 20", "count: 3");
        let served = alone.replace(r#"    - "--seed={seed}""#, "  serve: true");
        assert_ne!(alone, served);
        let [alone, served] = [alone, served].map(|spec| {
            sandbox.write("sweep.yaml", spec).run(&["run", "sweep.yaml", "--json"]).exits(0).json()
        });
        assert_eq!(alone["cells"], served["cells"], "{kind}");
        sandbox.run(&["check", "sweep.yaml"]).says("the same after other runs as alone");
    }
}
