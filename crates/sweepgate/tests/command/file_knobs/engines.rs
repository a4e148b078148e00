//! The shipped Godot 4 and TypeScript games, with the real tools.

use super::files_in;
use crate::engines::{edit, example};

#[test]
fn the_godot_4_game_is_swept_through_its_autoload_resource_and_json() {
    let Some(sandbox) = example("godot4", "godot") else { return };
    let before = files_in(&sandbox, "game");

    let checked = sandbox.run(&["check", "spec.yaml", "--json"]).exits(0).json();
    let report = sandbox.sweep(0);

    let findings = checked["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["status"] == "ok"), "{findings:?}");
    assert_eq!(findings.iter().filter(|finding| finding["kind"] == "knob").count(), 4);
    assert_eq!(report["outcome"], "accepted");
    assert_eq!(files_in(&sandbox, "game"), before);
    sandbox.run(&["apply", "spec.yaml", "boss_hp=90"]).exits(0).says(r#"+ "boss": {"hp": 90,"#);
}

#[test]
fn check_notices_a_default_that_a_godot_resource_overrides() {
    let Some(sandbox) = example("godot4", "godot") else { return };
    edit(&sandbox, "spec.yaml", "items/sword.tres", "items/weapon.gd");
    let checked = sandbox.run(&["check", "spec.yaml"]).exits(0);
    checked.says("`sword_damage` (items/weapon.gd:3) showed no effect").says("may override");
}

#[test]
fn godots_import_cache_hides_no_value() {
    let Some(sandbox) = example("godot4", "godot") else { return };
    let bot = "extends SceneTree\nfunc _initialize():\n\
               \tvar table = load('res://cards.en.translation')\n\
               \tprint(JSON.stringify({'cost': int(table.get_message('zap'))}))\n\tquit()\n";
    sandbox.write("game/tools/bot.gd", bot).write("game/cards.csv", "keys,en\nzap,1\n");
    let mut import = std::process::Command::new("godot");
    import.args(["--headless", "--import"]).current_dir(sandbox.path("game"));
    assert!(import.output().unwrap().status.success());
    let spec = "command: {run: [godot, --headless, -s, tools/bot.gd], dir: game, seeded: false, \
                knobs: {k: {file: cards.csv, at: zap.en}}}\n\
                seeds: {A: {from: 1, count: 1}}\ngrid: {k: [2, 3]}\nshow: [mean(cost)]";
    sandbox.write("spec.yaml", spec).run(&["run", "spec.yaml"]).exits(4);

    edit(&sandbox, "spec.yaml", "dir: game", "dir: game, prepare: [godot, --headless, --import]");

    let report = sandbox.run(&["run", "spec.yaml", "-j1", "--json"]).exits(0).json();
    assert_eq!(["k=2", "k=3"].map(|cell| crate::stat(&report, cell, "mean(cost)")), [2.0, 3.0]);
}

#[test]
fn the_typescript_game_is_built_for_each_setting() {
    let Some(sandbox) = example("typescript", "tsc") else { return };
    let report = sandbox.sweep(0);
    let rates = [40, 50, 60].map(|n| crate::stat(&report, &format!("water={n}"), "rate(arrived)"));
    assert!(rates[0] < rates[1] && rates[1] < rates[2], "{rates:?}");
    assert!(!sandbox.path("game/dist").exists());
}
