//! Printed commands work as they stand.

use super::{project, run};
use crate::common::{Ran, Sandbox};

const REST: &str = "grid: {hp: [80, 100]}\ndeterministic: true\naccept: any\n\
                    gates: [mean(boss) < 90]";

/// The arguments of the first command in `page` that starts with `name`.
fn printed(page: &str, name: &str) -> Vec<String> {
    let rest = &page[page.find(&format!("sweepgate {name} ")).unwrap()..];
    let line = rest.split(['<', '"']).next().unwrap();
    let line = line.replace("&#x2f;", "/").replace("&#x27;", "'").replace(r"\u0027", "'");
    shell_words::split(&line).unwrap().split_off(1)
}

#[test]
fn the_pages_commands_find_the_spec_and_the_folder_and_name_no_absolute_path() {
    let sandbox = project("", REST);
    let here = Sandbox::new();
    let [spec, elsewhere] = ["spec.yaml", "out"].map(|it| sandbox.path(it).display().to_string());
    let inside = here.path("whole").display().to_string();
    for out in ["my runs/today", "./-dash", &inside, &elsewhere] {
        let paste = |words: Vec<String>| -> Ran {
            here.run(&words.iter().map(String::as_str).collect::<Vec<_>>()).exits(0)
        };
        here.run(&["run", &spec, "--out", out, "--set", "all=1"]).exits(0);

        let page = here.read(&format!("{out}/report.html"));
        let (apply, replay) = (printed(&page, "apply"), printed(&page, "replay"));
        assert!(apply.iter().chain(&replay).all(|word| !word.starts_with('/')), "{apply:?}");
        let applied = paste(apply).says("+boss = 80");
        assert!(!applied.stderr.contains("untested"), "{}", applied.stderr);
        paste([replay, vec!["2".to_owned()]].concat()).says("The run repeats the stored one.");
    }
}

#[test]
fn the_usual_folder_needs_no_flag() {
    let sandbox = project("", REST);
    run(&sandbox, "run spec.yaml --out ./results/spec/").exits(0);
    let page = sandbox.read("results/spec/report.html");
    assert_eq!(printed(&page, "apply"), ["apply", "spec.yaml", "hp=80"]);
}

#[test]
fn check_passes_its_set_on_to_run() {
    let checked = run(&project("", ""), "check spec.yaml --set hp=7");
    checked.exits(0).says("sweepgate run spec.yaml --set hp=7");
}
