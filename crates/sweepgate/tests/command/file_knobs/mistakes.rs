use std::os::unix::fs::symlink;

use super::{BALANCE, project, run};

#[test]
fn a_mistake_is_shown_in_the_spec_and_in_the_file_before_anything_is_played() {
    for (knob, rest, expected) in [
        ("file: balance.ini, at: bos", "", "nothing is at `bos`; the nearest are `boss` (line 2)"),
        ("file: balance.ini, at: '*'", "", "fits 2 values: `boss` (line 2), `bat` (line 3)"),
        ("file: balance.ini, at: boss", "set: {k: hard}", "`k` takes a number, not `hard`"),
        ("file: balance.ini, at: boss, default: 1", "", "a knob in a file takes no `default`"),
        ("file: balance.ini, at: boss, max: 9", "", "balance.ini:2: the file's value does not fit"),
        ("file: balance.ini", "", "`file` needs one of `at` and `pattern`"),
        ("at: boss", "", "`file`"),
        ("file: balanse.ini, at: boss", "", "did you mean `balance.ini`?"),
        ("file: game/balance.ini, at: boss", "", "from there, it is `balance.ini`"),
        ("file: ../outside.ini, at: boss", "", "outside the folder that is copied"),
        ("file: link.ini, at: boss", "", "outside the folder that is copied"),
        ("file: a.gd, at: HALF", "", "a.gd:2: `HALF` is the expression `HP / 2`"),
        ("file: a.gd, at: HP", "set: {k: 1.5}", "`k` takes a whole number"),
        ("file: bot.sh, pattern: 'SEED=(0)'", "", "bot.sh:1: `k` changes this too"),
        ("file: bot.sh, pattern: '(save).txt'", "set: {k: 'a;b'}", "bot.sh:3: cannot set `k`"),
    ] {
        let sandbox = project(&format!("knobs: {{k: {{{knob}}}}}"), rest);
        sandbox
            .write("outside.ini", BALANCE)
            .write("game/a.gd", "const HP: int = 4\nvar HALF = HP / 2");
        symlink("../outside.ini", sandbox.path("game/link.ini")).unwrap();

        run(&sandbox, "run spec.yaml").exits(2).says(expected).says("spec.yaml:");

        assert!(!sandbox.path("results").exists());
    }
}

#[test]
fn an_argument_that_leaves_the_copy_is_refused() {
    let sandbox = project("run: [sh, ../tools/bot.sh]", "");
    sandbox.write("tools/bot.sh", "");
    run(&sandbox, "run spec.yaml").exits(2).says("`../tools/bot.sh` lies outside the folder");
}

#[test]
fn a_build_that_nothing_renews_is_refused() {
    for (run_line, file) in [("[node, dist/bot.js]", "a.ts"), ("[godot, --headless]", "A.cs")] {
        let sandbox =
            project(&format!("run: {run_line}, knobs: {{k: {{file: {file}, at: HP}}}}"), "");
        sandbox.write(&format!("game/{file}"), "var HP = 1;");
        run(&sandbox, "run spec.yaml").exits(2).says(&format!("runs an earlier build of {file}"));
    }
}

#[test]
fn a_bad_prepare_is_refused() {
    for (prepare, expected) in [
        ("make all", "write `prepare: [make, all]`"),
        ("[make, '{seed}']", "`prepare` may hold only `{env.NAME}`"),
        ("[no-such-builder]", "there is no program `no-such-builder`"),
    ] {
        run(&project(&format!("prepare: {prepare}"), ""), "run spec.yaml").exits(2).says(expected);
    }
}
