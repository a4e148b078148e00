use super::{GATE, commit, game, git, set_rules};
use crate::common::{Ran, Sandbox};

fn against(sandbox: &Sandbox, revision: &str) -> Ran {
    sandbox.run(&["run", "spec.yaml", "--against", revision, "--regressions-only"])
}

#[test]
fn a_revision_is_played_once_from_a_copy_and_the_checkout_is_untouched() {
    let sandbox = game("gates: ['rate(won) > 1%']");
    commit(&sandbox);
    set_rules(&sandbox, "chance=60");
    git(&sandbox, "add rules.sh");
    set_rules(&sandbox, "chance=40");
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("1%", "50%"));
    let state = || (std::fs::read(sandbox.path(".git/index")).unwrap(), sandbox.read("rules.sh"));
    let (before, temporary) = (state(), Sandbox::new());
    let mut command =
        sandbox.command(&["run", "spec.yaml", "--against", "HEAD", "--regressions-only"]);
    let ran: Ran = command.env("TMPDIR", temporary.path("")).output().unwrap().into();
    ran.exits(1).says("1 regression since HEAD").says("70% 40%");
    assert_eq!((sandbox.played(), state() == before), (400, true));
    assert_eq!(temporary.path("").read_dir().unwrap().count(), 0);

    sandbox.run(&["prune", "spec.yaml", "--keep", "1"]).exits(0).says("1 sweep");
    against(&sandbox, "HEAD").exits(1);
    assert_eq!(sandbox.played(), 0);
    sandbox.run(&["report", "spec.yaml"]).exits(1).says("40%");
}

#[test]
fn a_commit_that_was_swept_is_not_played_again() {
    let sandbox = game(GATE);
    commit(&sandbox);
    sandbox.sweep(0);
    set_rules(&sandbox, "chance=70 shuffle=53");
    commit(&sandbox);
    against(&sandbox, "HEAD~1").exits(0).says("No regression");
    assert_eq!(sandbox.played(), 200);
    against(&sandbox, "HEAD~2").exits(2).says("no such commit");
}

#[test]
fn a_game_in_a_subfolder_gets_its_packages_and_its_file_knobs_of_then() {
    let sandbox = Sandbox::new();
    let spec = "command: {run: [sh, bot.sh, '{seed}'], dir: ../game, output: {format: key_value}, \
        knobs: {bonus: {file: rules.ini, at: bonus}}}\nseeds: {A: {from: 0, count: 12}}\n\
        set: {bonus: 1}\ngates: ['median(gold) > 50']";
    sandbox.write("specs/spec.yaml", spec).write("game/rules.ini", "base=100\nbonus=0\n");
    sandbox.write("game/bot.sh", ". ./rules.ini; . node_modules/add.sh; add $base $bonus $1");
    commit(&sandbox);
    sandbox.write("game/node_modules/add.sh", "add() { echo gold=$(($1 + $2 + $3)); }");
    sandbox.write("game/rules.ini", "base=10\nbonus=5\n");
    sandbox.run(&["run", "specs/spec.yaml", "--against", "HEAD"]).exits(1).says("106.5 16.5");
}

#[test]
fn a_revision_that_would_play_today_s_game_is_refused() {
    let sandbox = game(GATE);
    commit(&sandbox);
    let bot = sandbox.path("bot.sh").canonicalize().unwrap();
    sandbox.write("spec.yaml", sandbox.read("spec.yaml").replace("bot.sh", bot.to_str().unwrap()));
    against(&sandbox, "HEAD").exits(2).says("use paths relative to the spec");

    let sandbox = Sandbox::with_spec("model: coin\nseeds: {A: {from: 0, count: 20}}");
    commit(sandbox.write("src/main.rs", "// one"));
    against(sandbox.write("src/main.rs", "// one"), "HEAD").exits(0);
    against(sandbox.write("src/main.rs", "// two"), "HEAD").exits(2).says("compiled into this");
}
