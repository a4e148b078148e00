//! Errors after which Godot plays on, and its crashes, in the real engines.

use crate::common::Sandbox;
use crate::engines::is_installed;
use crate::{RESULT, SEED, bot, failed_runs, stat};

const GODOT_3: &str = "godot3-server, -s, bot.gd";
const GODOT_4: &str = "godot, --headless, -s, bot.gd";

/// A game that runs the statement `fault` in seed 3 of 4. It leaks a node in every run.
fn game(engine: &str, fault: &str, section: &str) -> Option<Sandbox> {
    is_installed(engine.split(',').next().unwrap()).then(|| {
        let sandbox = Sandbox::with_spec(&format!(
            "command: {{run: [{engine}], env: {{FIRST: '{{seed}}', COUNT: '{{count}}'}}, {section}}}\n\
             seeds: {{A: {{from: 1, count: 4}}}}\nshow: mean(x)"
        ));
        sandbox.write("project.godot", "").write(
            "bot.gd",
            format!(
                "extends SceneTree\n\
                 func play(number):\n\tvar stats = {{}}\n\tNode.new()\n\tif number == 3:\n\t\t{fault}\n\
                 func _init():\n\tvar first = int(OS.get_environment('FIRST'))\n\
                 \tfor number in range(first, first + int(OS.get_environment('COUNT'))):\n\
                 \t\tplay(number)\n\t\tprint('{{\"seed\": %d, \"x\": %d}}' % [number, number])\n\
                 \tquit()\n"
            ),
        );
        sandbox
    })
}

#[test]
fn a_script_error_fails_its_own_seed_and_a_leak_fails_none() {
    for (engine, section) in [(GODOT_3, ""), (GODOT_3, "batch: 4"), (GODOT_4, "batch: 4")] {
        let Some(sandbox) = game(engine, "print(stats.armour)", section) else { continue };
        let ran = sandbox.run(&["run", "spec.yaml", "--json"]).exits(4);
        let report =
            ran.says("seed 3 of `default` failed: the game logged an error: SCRIPT ERROR:").json();
        assert_eq!((failed_runs(&report), stat(&report, "default", "mean(x)")), (1, 7. / 3.));
        assert!(report.to_string().contains("res://bot.gd:6"), "{report}");
    }
}

#[test]
fn an_error_that_the_spec_allows_fails_nothing() {
    let section = "batch: 4, ok_errors: [armour]";
    let Some(sandbox) = game(GODOT_4, "print(stats.armour)", section) else { return };
    assert_eq!(stat(&sandbox.sweep(0), "default", "mean(x)"), 2.5);
}

#[test]
fn a_crash_of_godot_4_is_named_by_its_cause() {
    let segfault = "OS.create_process('sh', ['-c', 'kill -SEGV $PPID']); OS.delay_msec(60000)";
    for (fault, cause) in [
        ("OS.crash('out of mana')", "in play (res://bot.gd:6): ERROR: out of mana"),
        (segfault, "Godot crashed with SIGSEGV (a segmentation fault) in play"),
    ] {
        let Some(sandbox) = game(GODOT_4, fault, "") else { return };
        let replayed =
            sandbox.run(&["replay", "spec.yaml", "default", "3", "--json"]).exits(4).json();
        assert!(replayed["cause"].as_str().unwrap().contains(cause), "{replayed}");
    }
}

#[test]
fn an_error_counts_amid_long_output_and_before_an_early_stop() {
    let script = format!("(seq 9000; echo 'SCRIPT ERROR: no map'; seq 9000) >&2; {RESULT}");
    for section in ["", "output: {stop_after_result: true}"] {
        let sandbox = bot(&script, SEED, section, 1, "");
        sandbox.run(&["run", "spec.yaml"]).exits(4).says("logged an error: SCRIPT ERROR: no map");
    }
}
