//! Runs what the manual shows, a page at a time, in a folder that holds the experiments.
//!
//! A code block whose first line is a comment that names a file is written to that file, or added
//! to it after `, continued`. Each line
//! of an `sh` block that starts with `sweepgate` or `just sweep` is run by a shell, and must exit 0
//! or with the code in a closing `# exits N`. A block after `<!-- not run: REASON -->` is left out.

use std::path::Path;
use std::process::Command;

use rayon::prelude::*;

use crate::common::{BINARY, Ran, Sandbox, repo};
use crate::{copy, files_in};

struct Block<'a> {
    language: &'a str,
    body: &'a str,
}

fn pages() -> Vec<(String, String)> {
    let docs = files_in(&repo("docs"))
        .into_keys()
        .filter(|path| path.ends_with(".md"))
        .map(|path| format!("docs/{path}"));
    let paths = ["README.md", "ARCHITECTURE.md"].map(String::from).into_iter().chain(docs);
    paths
        .map(|path| (std::fs::read_to_string(repo(&path)).unwrap(), path))
        .map(|(text, path)| (path, text))
        .collect()
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let parts: Vec<&str> = page.split("\n```").collect();
    let wanted = parts.as_chunks::<2>().0.iter().filter(|[before, _]| {
        !before.trim_end().lines().last().unwrap_or_default().starts_with("<!-- not run:")
    });
    wanted
        .map(|[_, block]| block.split_once('\n').unwrap())
        .map(|(language, body)| Block { language, body })
        .collect()
}

/// An engine that is not installed cannot be run, but its section can be read without a mistake.
fn expect_valid(path: &str, command: &str) {
    let seeds = if command.contains("\nseeds:") { "" } else { "seeds: {A: {from: 0, count: 4}}" };
    let ran = Sandbox::with_spec(&format!("{command}\n{seeds}")).run(&["plan", "spec.yaml"]);
    assert!(!ran.stderr.contains("--> spec.yaml"), "{path}: {}", ran.stderr);
}

/// Returns how many commands it ran.
fn follow(path: &str, page: &str) -> usize {
    let sandbox = Sandbox::new();
    // A plain `init` would take one of their bots for the page's own game.
    if page.contains("experiments/") {
        copy(&sandbox, "experiments", "experiments");
    }
    let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    let search_path = std::env::join_paths(
        [Path::new(BINARY).parent().unwrap().to_owned()].into_iter().chain(folders),
    )
    .unwrap();
    let mut ran = 0;
    for Block { language, body } in blocks(page) {
        let (first, rest) = body.split_once('\n').unwrap_or((body, ""));
        match first
            .strip_prefix("# ")
            .filter(|_| language != "sh")
            .map(|name| (name, name.strip_suffix(", continued")))
        {
            Some((_, Some(file))) => {
                sandbox.write(file, format!("{}{rest}\n", sandbox.read(file)));
            }
            Some((file, None)) if !file.contains(' ') => {
                sandbox.write(file, format!("{rest}\n"));
            }
            _ if first == "command:" => expect_valid(path, body),
            _ => {}
        }
        for line in body.replace("\\\n", "").lines().filter(|_| language == "sh") {
            let line = line
                .strip_prefix("just sweep ")
                .map_or(line.to_owned(), |rest| format!("sweepgate run {rest}"));
            if line.starts_with("sweepgate ") {
                let code =
                    line.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
                let mut shell = Command::new("sh");
                let output: Ran = shell
                    .args(["-c", &line])
                    .current_dir(sandbox.path(""))
                    .env("PATH", &search_path)
                    .output()
                    .unwrap()
                    .into();
                assert_eq!(
                    output.code,
                    Some(code),
                    "{path}: {line}\n{}{}",
                    output.stdout,
                    output.stderr
                );
                ran += 1;
            }
        }
    }
    ran
}

#[test]
#[cfg_attr(windows, ignore = "needs sh")]
fn the_specs_and_commands_in_the_manual_work() {
    let ran: usize = pages().par_iter().map(|(path, page)| follow(path, page)).sum();
    assert!(ran >= 30, "only {ran} commands were found");
}

#[test]
fn links_in_the_manual_lead_somewhere() {
    for (path, page) in pages() {
        let links =
            page.split("](").skip(1).filter_map(|rest| rest.split_once(')')).map(|(link, _)| link);
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { repo(&path) } else { repo(&path).with_file_name(file) };
            assert!(target.exists(), "{path} links to {link}");
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
            };
            let has_anchor = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(anchor.is_empty() || has_anchor(), "{path} links to {link}");
        }
    }
}
