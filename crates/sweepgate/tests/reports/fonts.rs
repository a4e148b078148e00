//! Labels in letters that the built-in font lacks.

use crate::charts;
use crate::common::{Ran, Sandbox};

const SPEC: &str = "
model: coin
seeds: {A: {from: 0, count: 20}}
arms: {火球: {}, ゴブリン: {}, 고블린: {}}
gates: [rate(win) > 1%]";

#[test]
fn only_pngs_depend_on_the_machines_fonts() {
    let (usual, bare) = (Sandbox::with_spec(SPEC), Sandbox::with_spec(SPEC));
    usual.sweep(0);
    bare.write("fonts.conf", "<fontconfig><dir>no-fonts</dir></fontconfig>");
    let mut command = bare.command(&["run", "spec.yaml"]);
    Ran::from(command.env("FONTCONFIG_FILE", bare.path("fonts.conf")).output().unwrap()).exits(0);

    let is_same = |name: &str| {
        let read = |of: &Sandbox| std::fs::read(of.path("results/spec").join(name)).unwrap();
        read(&usual) == read(&bare)
    };
    assert!(is_same("report.html") && is_same("report.md"));
    let markdown = usual.read("results/spec/report.md");
    let mut drawings = charts(&usual);
    drawings.retain(|name| usual.path(name).extension().is_some_and(|it| it == "svg"));
    drawings.retain(|name| usual.read(&format!("results/spec/charts/{name}")).contains("火球"));
    assert!(!drawings.is_empty());
    for path in drawings.iter().map(|name| format!("charts/{name}")) {
        assert!(is_same(&path) && markdown.contains(&path), "{path}");
        // CI installs such a font.
        if cfg!(target_os = "linux") && std::env::var_os("CI").is_some() {
            assert!(!is_same(&path.replace(".svg", ".png")), "{path}");
        }
    }
}
