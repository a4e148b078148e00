//! `init --example NAME`.

use crate::common::Sandbox;
use crate::engines::is_installed;

#[test]
fn every_example_is_ready_to_play_in_an_empty_folder() {
    let refusal = Sandbox::new().run(&["init", "--example", "?"]).exits(2).stderr;
    let names = refusal.split("possible values: ").nth(1).unwrap().split(']').next().unwrap();
    assert!(names.contains("normal") && names.contains("coin"));
    for name in names.split(',').map(str::trim) {
        let sandbox = Sandbox::new();
        let written = sandbox.run(&["init", "--example", name, "--json"]).exits(0).json();
        let needs = [
            ("godot", "godot3-server"),
            ("godot4", "godot"),
            ("python", "python3"),
            ("typescript", "tsc"),
        ];
        if needs.iter().all(|(example, program)| *example != name || is_installed(program)) {
            // `plan` prepares every cell, so it reads the files that they name.
            sandbox.run(&["plan", written["spec"].as_str().unwrap()]).exits(0);
        }
    }
}
