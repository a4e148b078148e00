use std::os::unix::fs::PermissionsExt;

use super::{BALANCE, BOT, files_in, project, run};

#[test]
fn a_cell_is_shown_as_a_diff_and_then_written() {
    let sandbox = project("", "grid: {hp: [80, 100]}");
    let path = sandbox.path("game/balance.ini");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    run(&sandbox, "apply spec.yaml hp=80 --write").exits(2).says("holds no runs of `hp=80`");
    run(&sandbox, "run spec.yaml").exits(0);

    assert_eq!(
        run(&sandbox, "apply spec.yaml hp=80").exits(0).stdout,
        "--- a/game/balance.ini\n+++ b/game/balance.ini\n@@ -1,3 +1,3 @@\n # Balance\r\n\
         -boss = 100\r\n+boss = 80\r\n bat = 7\r\n"
    );
    assert_eq!(run(&sandbox, "apply spec.yaml hp=100").exits(0).stdout, "");
    assert_eq!(sandbox.read("game/balance.ini"), BALANCE);

    run(&sandbox, "apply spec.yaml hp=80 --write").exits(0).says("Changed 1 file");

    assert_eq!(sandbox.read("game/balance.ini"), BALANCE.replace("100", "80"));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!((sandbox.read("game/bot.sh"), files_in(&sandbox, "game").len()), (BOT.into(), 2));
}

#[test]
fn a_multiplier_is_not_applied_twice() {
    let sandbox = project("", "grid: {all: [1, 2]}");
    run(&sandbox, "run spec.yaml").exits(0);
    run(&sandbox, "apply spec.yaml all=2 --write").exits(0);
    run(&sandbox, "report spec.yaml").exits(0);

    run(&sandbox, "apply spec.yaml all=2 --write").exits(2).says("changed since the sweep");

    assert_eq!(sandbox.read("game/balance.ini"), BALANCE.replace("100", "200").replace('7', "14"));
}

#[test]
fn no_file_changes_if_one_cannot() {
    let knobs = "knobs: {a: {file: balance.ini, at: boss}, b: {file: locked.ini, at: boss}}";
    let sandbox = project(knobs, "arms: {both: {set: {a: 1, b: 2}}}");
    sandbox.write("game/locked.ini", BALANCE);
    let read_only = PermissionsExt::from_mode(0o444);
    std::fs::set_permissions(sandbox.path("game/locked.ini"), read_only).unwrap();
    run(&sandbox, "run spec.yaml").exits(0);
    let before = files_in(&sandbox, "game");

    run(&sandbox, "apply spec.yaml both --write").exits(4).says("locked.ini: it is read-only");

    assert_eq!(files_in(&sandbox, "game"), before);
}

#[test]
fn a_tuned_answer_is_applied_with_the_values_that_it_was_confirmed_with() {
    let rest = "set: {bat: 9}\ndeterministic: true\ngates: [{check: mean(boss) between 40 and 60}]\n\
                tune: {knobs: {hp: {from: 10, to: 200}}, budget: 300}";
    let knobs = "knobs: {hp: {file: balance.ini, at: boss}, bat: {file: balance.ini, at: bat}}";
    let sandbox = project(knobs, rest);
    run(&sandbox, "apply spec.yaml --tuned").exits(2).says("no setting that `tune` has confirmed");
    let hp =
        run(&sandbox, "tune spec.yaml --json").exits(0).json()["knobs"]["hp"].as_u64().unwrap();

    run(&sandbox, "apply spec.yaml --tuned --write").exits(0);

    assert_eq!(
        sandbox.read("game/balance.ini"),
        format!("# Balance\r\nboss = {hp}\r\nbat = 9\r\n")
    );
    run(&sandbox, "apply spec.yaml --tuned").exits(2).says("changed since `tune`");
}
