//! What the repository ships is current: reports, schemas and the docs' examples. With `UPDATE=1`
//! in the environment, the generated files are written instead of checked.

#[path = "../common/mod.rs"]
mod common;

mod docs;
mod experiments;
mod formats;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use common::{Sandbox, repo};

/// Every file under `dir`, by its relative path.
fn files_in(dir: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in dir.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        if path.is_dir() {
            files.extend(
                files_in(&path)
                    .into_iter()
                    .map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
        } else {
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}

/// Copies a folder of the checkout into `sandbox`, at `to`.
fn copy(sandbox: &Sandbox, from: &str, to: &str) {
    for (path, bytes) in files_in(&repo(from)) {
        sandbox.write(&format!("{to}/{path}"), bytes);
    }
}

/// Holds the files in the checkout's `dir` that are `generated` against what they should be.
#[track_caller]
fn expect_current(
    dir: &str,
    generated: impl Fn(&str) -> bool,
    mut expected: BTreeMap<String, Vec<u8>>,
) {
    let mut committed = files_in(&repo(dir));
    committed.retain(|path, _| generated(path));
    expected.retain(|path, _| generated(path));
    let paths = committed.keys().chain(expected.keys());
    let stale: Vec<&String> =
        paths.filter(|path| committed.get(*path) != expected.get(*path)).collect();
    if std::env::var_os("UPDATE").is_none() {
        return assert!(stale.is_empty(), "stale in {dir}: {stale:?}; run `just refresh`");
    }
    for name in stale {
        let path = repo(dir).join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        expected
            .get(name)
            .map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes))
            .unwrap();
    }
}

#[test]
fn the_schemas_are_current() {
    let sandbox = Sandbox::new();
    let schema = |args: &[&str]| sandbox.run(args).exits(0).stdout.into_bytes();
    let mut expected = BTreeMap::from([("spec.json".to_owned(), schema(&["schema"]))]);
    for model in sandbox.run(&["models", "--json"]).json()["models"].as_array().unwrap() {
        let name = model["name"].as_str().unwrap();
        expected.insert(format!("{name}.json"), schema(&["schema", name]));
    }
    expect_current("schema", |_| true, expected);
}

#[test]
fn the_examples_that_init_embeds_equal_the_experiments() {
    const COPIES: &str = "crates/sweepgate/src/commands/init/examples";
    let original = |path: String| {
        let text = fs::read_to_string(repo("experiments").join(&path)).unwrap();
        // The schema's path leads nowhere outside the repository.
        let lines = text.split_inclusive('\n').filter(|line| !line.contains("$schema="));
        (path, lines.collect::<String>().into_bytes())
    };
    expect_current(COPIES, |_| true, files_in(&repo(COPIES)).into_keys().map(original).collect());
}
