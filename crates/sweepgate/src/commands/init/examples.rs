//! The experiments that `init --example` writes.
//!
//! A packaged crate cannot embed files from outside its folder, so `examples/` beside this file
//! holds copies of the repository's `experiments/`. A test keeps them equal.

pub(super) struct Example {
    name: &'static str,
    pub spec: ExampleFile,
    /// What the spec needs beside it.
    pub files: &'static [ExampleFile],
}

impl Example {
    /// The spec, less what holds only in a checkout: its folder, and the path to its schema.
    pub fn standalone_spec(&self) -> String {
        let lines = self.spec.text.split_inclusive('\n');
        let kept = lines.filter(|line| !line.starts_with("# yaml-language-server: $schema=.."));
        kept.collect::<String>().replace(" experiments/", " ")
    }

    /// The command that the example is meant for.
    pub fn command(&self) -> &'static str {
        if self.spec.text.contains("\ntune:") { "tune" } else { "run" }
    }
}

pub(super) struct ExampleFile {
    /// From the spec's folder.
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! example {
    ($name:literal) => { example!($name, "", concat!($name, ".yaml")) };
    ($name:literal, $folder:literal, $spec:expr $(, $file:literal)*) => {
        Example {
            name: $name,
            spec: ExampleFile { path: $spec, text: include_str!(concat!("examples/", $folder, $spec)) },
            files: &[$(ExampleFile { path: $file, text: include_str!(concat!("examples/", $folder, $file)) }),*],
        }
    };
}

/// The first is what plain `init` writes.
const EXAMPLES: &[Example] = &[
    Example {
        name: "coin",
        spec: ExampleFile { path: "coin.yaml", text: include_str!("coin.yaml") },
        files: &[],
    },
    example!("normal"),
    example!("levers"),
    example!("profiles"),
    example!("economy"),
    example!("dungeon"),
    example!("encounters", "", "encounters.yaml", "data/Difficulty.txt"),
    example!("zombies", "", "zombies.yaml", "data/zombie-levels.csv"),
    example!("playtest", "", "playtest.yaml", "data/synthetic-playtest.csv"),
    example!("towers-cliff"),
    example!("towers-maps"),
    example!("towers-smooth"),
    example!("towers-turnback"),
    example!("tune-band"),
    example!("tune-normal"),
    example!("roster", "duel/", "roster.yaml", "game.py"),
    example!("deckbuilder", "deck/", "cards.yaml", "game.py"),
    example!("levels", "puzzle/", "levels.yaml", "game.py", "solved.csv"),
    example!("python", "python/", "duel.yaml", "duel.py"),
    example!(
        "godot",
        "godot/",
        "meteors.yaml",
        "game/project.godot",
        "game/meteors.gd",
        "game/bot.gd"
    ),
    example!(
        "godot4",
        "godot4/",
        "arena.yaml",
        "game/project.godot",
        "game/rules.gd",
        "game/arena.gd",
        "game/data/enemies.json",
        "game/items/weapon.gd",
        "game/items/sword.tres",
        "game/tools/bot.gd"
    ),
    example!(
        "typescript",
        "typescript/",
        "caravan.yaml",
        "game/tsconfig.json",
        "game/src/balance.ts",
        "game/src/journey.ts",
        "game/src/bot.ts"
    ),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    EXAMPLES.iter().map(|example| example.name)
}

/// The example called `name`, or else the first.
pub(super) fn find(name: Option<&str>) -> &'static Example {
    EXAMPLES.iter().find(|example| Some(example.name) == name).unwrap_or(&EXAMPLES[0])
}
