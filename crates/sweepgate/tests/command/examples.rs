//! `init --example NAME`.

use std::path::{Path, PathBuf};

use crate::common::{Sandbox, repo};
use crate::engines::is_installed;

const COPIES: &str = "crates/sweepgate/src/commands/init/examples";

fn files_under(dir: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn the_embedded_examples_equal_the_experiments() {
    for copy in files_under(&repo(COPIES)) {
        let original = repo("experiments").join(copy.strip_prefix(repo(COPIES)).unwrap());
        let text = std::fs::read_to_string(&original).unwrap();
        // The schema's path leads nowhere outside the repository.
        let lines = text.split_inclusive('\n').filter(|line| !line.contains("$schema="));
        let expected: String = lines.collect();
        if std::env::var_os("REFRESH_EXAMPLES").is_some() {
            std::fs::write(&copy, &expected).unwrap();
        }
        let is_current = std::fs::read_to_string(&copy).unwrap() == expected;
        assert!(
            is_current,
            "{} has changed; run this test with REFRESH_EXAMPLES=1",
            original.display()
        );
    }
}

#[test]
fn every_example_is_ready_to_play_in_an_empty_folder() {
    let refusal = Sandbox::new().run(&["init", "--example", "?"]).exits(2).stderr;
    let names = refusal.split("possible values: ").nth(1).unwrap().split(']').next().unwrap();
    assert!(names.contains("normal") && names.contains("coin"));
    for name in names.split(',').map(str::trim) {
        let sandbox = Sandbox::new();
        let written = sandbox.run(&["init", "--example", name, "--json"]).exits(0).json();
        let needs = [("godot", "godot3-server"), ("python", "python3")];
        if needs.iter().all(|(example, program)| *example != name || is_installed(program)) {
            // `plan` prepares every cell, so it reads the files that they name.
            sandbox.run(&["plan", written["spec"].as_str().unwrap()]).exits(0);
        }
    }
}
