//! The keys of the `command:` section.

use crate::command::PerSeed;
use crate::keys::Shape::{Bool, Choice, Either, List, Named, Number, Object, Scalar, Text, Whole};
use crate::keys::{Key, Shape, key};

const TEXTS: Shape = Either(&[Text, List(&Scalar)]);

pub(crate) const KEYS: &[Key] = &[
    key(
        "run",
        TEXTS,
        "The program and its arguments, with placeholders such as {seed} and {knobs}",
    ),
    key("knob_format", TEXTS, "How {knobs} writes one knob. Default: --{name}={value}"),
    key("knob_separator", Text, "Joins all of {knobs} into one piece of text, with this between"),
    key("dir", Scalar, "The working folder, relative to the spec. Default: the spec's folder"),
    key("env", Named(&Scalar), "Environment variables to add; values may hold placeholders"),
    key("batch", Whole, "Seeds per process; needs {count} or {last_seed}. Default: 1"),
    key("serve", Bool, "One process plays many runs: a line of JSON on its input for each"),
    key(
        "timeout",
        Scalar,
        "The time limit for one process or served run, such as 90s. Default: 10m",
    ),
    key("max_jobs", Whole, "The most processes at once, for engines that lock their project"),
    key(
        "inputs",
        TEXTS,
        "Globs of the game's files; stored runs are reused while they are unchanged",
    ),
    key("ok_exit_codes", Either(&[Number, List(&Number)]), "Exit codes of a good run. Default: 0"),
    key(
        "ok_errors",
        TEXTS,
        "Script errors that do not fail a run: part of the message or its place",
    ),
    key("output", Object(OUTPUT), "Where the results are, and how to read them"),
    key(
        "knobs",
        Named(&Either(&[Object(KNOB), Scalar])),
        "The program's knobs; other names are errors",
    ),
    key(
        "seed",
        Object(SEED),
        "Where the game's files hold their seed, for a program that takes none",
    ),
    key(
        "prepare",
        TEXTS,
        "A command that runs in each private copy, and again when a knob's file has changed",
    ),
    key("seeded", Bool, "False if the program takes no seed; comparisons are then unpaired"),
];

pub(super) const FORMATS: &[&str] = &["json", "key_value", "csv", "regex"];

pub(super) const OUTPUT: &[Key] = &[
    key("from", Text, "stdout, stderr or a file's path, such as {out}. Default: stdout"),
    key("format", Choice(FORMATS), "How results are written. Default: json"),
    key("prefix", Scalar, "Read only the lines that start with this"),
    key("rows", Text, "For json: the path of an array of runs, such as data.runs"),
    key("pattern", Text, "For regex: a pattern whose named groups are the metrics"),
    key("seed_field", Text, "The field that says which seed a row is for. Default: seed"),
    key(
        "per_seed",
        Choice(PerSeed::NAMES),
        "How several rows of one seed become one; all keeps each",
    ),
    key("failed_when", Text, "A condition over a row's fields that fails the run"),
    key("stop_after_result", Bool, "End the process once it has given its rows"),
];

const FILE: Key =
    key("file", Text, "A file of the game's, relative to dir, that is patched in a private copy");
const AT: Key = key("at", Text, "The value's path in the file, such as enemies.boss.hp");
const PATTERN: Key =
    key("pattern", Text, "In place of at: a regular expression whose group is the value");

pub(super) const SEED: &[Key] = &[FILE, AT, PATTERN];

pub(super) const KNOB: &[Key] = &[
    FILE,
    AT,
    PATTERN,
    key("scale", Bool, "The knob multiplies the file's numbers; at may then hold *"),
    key("default", Scalar, "The value that the program uses when it is not told"),
    key("min", Number, "The lowest value that a spec may set"),
    key("max", Number, "The highest value that a spec may set"),
    key("integer", Bool, "True if the program takes only whole numbers"),
    key("choices", List(&Scalar), "The labels that a spec may set"),
    key("name", Scalar, "What the program calls the knob"),
    key("flag", Text, "An argument that is present when the knob is true"),
    key("unit", Text, "Shown beside values and on axes"),
    key("help", Text, "One line on what the knob does"),
];
