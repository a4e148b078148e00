//! Every key of a spec, with its help text. The reader and the JSON Schema both work from these.

use crate::FlagKind;

pub(crate) struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub help: &'static str,
}

/// What a value looks like, as far as an editor needs to know.
pub(crate) enum Shape {
    Text,
    Bool,
    Whole,
    Number,
    /// A number, a boolean or text.
    Scalar,
    Choice(&'static [&'static str]),
    List(&'static Shape),
    /// A mapping from names of the user's choosing.
    Named(&'static Shape),
    /// A mapping from knob names to values of that knob.
    KnobValues,
    /// A mapping from knob names.
    ByKnob(&'static Shape),
    /// Any mapping.
    Mapping,
    Object(&'static [Key]),
    Either(&'static [Shape]),
}

pub(crate) const fn key(name: &'static str, shape: Shape, help: &'static str) -> Key {
    Key { name, shape, help }
}

use crate::command::PerSeed;
use Shape::{
    Bool, ByKnob, Choice, Either, KnobValues, List, Mapping, Named, Number, Object, Scalar, Text,
    Whole,
};

const NAMES: Shape = Either(&[Scalar, List(&Scalar)]);
const GRID: Shape = ByKnob(&Either(&[List(&Scalar), Object(RANGE), Scalar]));

pub(crate) const SPEC: &[Key] = &[
    key("name", Scalar, "Names the experiment and its results folder. Default: the file's stem"),
    key("model", Text, "A built-in game; `sweepgate models` lists them"),
    key(
        "command",
        Object(crate::read::command::KEYS),
        "Your own program, run once per seed or batch",
    ),
    key("data", Object(DATA), "A table of runs that exist already"),
    key("set", KnobValues, "Knob values shared by every arm"),
    key("linked", Named(&ByKnob(&Scalar)), "New knobs, each driving several others by expressions"),
    key("seeds", Named(&Object(BLOCK)), "Named blocks of seeds, which must not overlap"),
    key("arms", Named(&Object(ARM)), "Named sets of knob values"),
    key("grid", GRID, "Knob values to cross with every arm that has no grid of its own"),
    key("where", Scalar, "A condition over knobs that keeps only some points of the grid"),
    key("metrics", Named(&Object(METRIC)), "Derived metrics, and notes on the game's own"),
    key("baseline", Scalar, "The arm or cell that every other cell is compared with"),
    key("across", NAMES, "Knobs of the grid that are situations to pass in, not choices to make"),
    key("targets", Named(&TARGET), "Named targets that depend on knobs, for gates to use"),
    key("versus", Object(VERSUS), "Sees each run from both sides: player, rival, first and score"),
    key("items", Named(&Object(ITEMS)), "Lists of things that a run picks, such as cards"),
    key(
        "show",
        List(&Either(&[Text, Object(SHOWN)])),
        "Stats to report, such as median(survival_s)",
    ),
    key("gates", List(&Either(&[Text, Object(GATE)])), "Checks that a cell must pass"),
    key("accept", Either(&[NAMES, Object(ACCEPT)]), "The cells that decide: all, any, or names"),
    key("require", Choice(&["pass", "margin"]), "The verdict that deciding cells need"),
    key("fail_on", Either(&[FLAG, List(&FLAG)]), "Flags that fail a cell"),
    key("max_failed", Scalar, "The share of a cell's runs that may fail, such as 2%"),
    key("stop_early", Bool, "Stop playing a cell once its rate and quantile gates are settled"),
    key(
        "until_decided",
        Either(&[Bool, Object(UNTIL_DECIDED)]),
        "Play each cell only while a gate needs it, past the blocks' seeds if need be",
    ),
    key("deterministic", Bool, "The game has no chance in it, so its values are judged exactly"),
    key("tune", Object(TUNE), "What `sweepgate tune` searches"),
    key("slurm", Object(SLURM), "How `run --slurm` submits its shards"),
];

const FLAG: Shape = Choice(FlagKind::NAMES);

pub(crate) const DATA: &[Key] = &[
    key(
        "file",
        Text,
        "A table or a glob, relative to the spec: CSV, TSV, JSON, .xlsx or Parquet, gzipped or not",
    ),
    key("arm_column", Text, "The column that names each run's arm. Default: arm"),
    key("seed_column", Text, "The column that pairs runs across arms. Default: seed"),
    key("knob_columns", Either(&[List(&Text), Text]), "The columns whose values tell cells apart"),
    key(
        "per_seed",
        Choice(PerSeed::NAMES),
        "How several rows of one seed become one; all keeps each",
    ),
    key("sheet", Scalar, "The sheet of a workbook. Default: the only one with a table"),
    key("encoding", Text, "Of a text file, such as windows-1252. Default: UTF-8, or as a BOM says"),
    key(
        "decimal",
        Choice(&["point", "comma"]),
        "The decimal mark, where the file leaves it in doubt",
    ),
];

pub(crate) const UNTIL_DECIDED: &[Key] = &[key(
    "max_seeds",
    Whole,
    "The most seeds that a cell plays. Default: 2000, or the blocks' if more",
)];

pub(crate) const BLOCK: &[Key] = &[
    key("from", Whole, "The first seed"),
    key("count", Whole, "How many seeds"),
    key("step", Whole, "The distance between seeds. Default: 1"),
    key("run", Choice(&["all", "finalists"]), "finalists: only cells that met their gates so far"),
];

pub(crate) const ARM: &[Key] = &[
    key("set", KnobValues, "This arm's knob values"),
    key("extends", Scalar, "An arm whose `set` this one starts from"),
    key("grid", GRID, "This arm's own grid; {} opts out of the top-level one"),
    key("where", Scalar, "A condition over knobs that keeps only some points of the grid"),
    key("results", Text, "An earlier results folder to take this arm's runs from"),
    key(
        "cell",
        Scalar,
        "The cell or arm of that folder. Default: this arm's name, or its only arm",
    ),
];

pub(crate) const RANGE: &[Key] = &[
    key("from", Number, "The first value"),
    key("to", Number, "The last value"),
    key("step", Number, "The distance between values"),
    key("count", Whole, "How many values, ends included"),
    key("scale", Choice(&["linear", "log"]), "How `count` values are spaced. Default: linear"),
];

pub(crate) const METRIC: &[Key] = &[
    key("expr", Scalar, "Derives the metric from other metrics and knobs"),
    key("unit", Text, "Shown beside values and on axes"),
    key("help", Text, "One line on what the metric measures"),
    key("cap", Either(&[Number, Text]), "A number or a knob: runs are stopped here"),
    key("censored_when", Text, "A condition under which the value is only a lower bound"),
    key("range", List(&Scalar), "The lowest and highest value that any run can have, or inf"),
    key("labels", NAMES, "Labels that the game can give, even if no run has them"),
    key("driven_by", Text, "The number behind this boolean, checked for two groups"),
    key("missing", NAMES, "A value that means there is none, such as -1"),
    key("absent", Scalar, "What a run that lacks this metric counts as, such as 0"),
    key("ignore", Bool, "Keep it out of seed-for-seed comparisons, as for wall-clock time"),
];

pub(crate) const GATE: &[Key] = &[
    key("check", Text, "Such as rate(won) > 50%, or median(x) within 10% of hard"),
    key("name", Scalar, "What reports call the gate"),
    ARMS,
    EXCEPT,
    WHERE,
    BY,
    MIN_RUNS,
    OVER,
    ALONG,
];

pub(crate) const SHOWN: &[Key] = &[
    key("stat", Text, "Such as rate(won), or share(death_cause)"),
    ARMS,
    EXCEPT,
    WHERE,
    BY,
    MIN_RUNS,
    OVER,
    ALONG,
];

const ARMS: Key = key("arms", NAMES, "Apply it to these arms only");
const EXCEPT: Key = key("except", NAMES, "Apply it to all arms but these");
const WHERE: Key = key("where", Scalar, "Apply it only where this condition over knobs holds");
const BY: Key = key("by", NAMES, "Split the runs into a group for each value of these metrics");
const MIN_RUNS: Key = key("min_runs", Whole, "Leave out groups with fewer runs");
const OVER: Key = key("over", NAMES, "Pool the cells that differ only in these knobs");
const ALONG: Key = key("along", Scalar, "Compare each value of this knob with the one before");

/// Mappings from a knob and then from its values nest to any depth.
const TARGET: Shape = Either(&[Scalar, Mapping]);

pub(crate) const VERSUS: &[Key] = &[
    key("sides", List(&Text), "The two knobs or metrics that say who plays"),
    key("score", Scalar, "The first side's result: a condition, or 0 to 1 with 0.5 for a draw"),
];

pub(crate) const ITEMS: &[Key] = &[
    key("taken", Text, "The list of items that a run took"),
    key("offered", Text, "The list of items that it was offered"),
    key("outcome", Text, "What an item should help with, such as won"),
    key("ban", Text, "A knob that removes an item, to test the clearest suspects"),
];

pub(crate) const ACCEPT: &[Key] = &[
    key("all", NAMES, "Arms or cells that must all pass"),
    key("any", NAMES, "Arms or cells of which one must pass, corrected for their number"),
];

pub(crate) const TUNE: &[Key] = &[
    key("arm", Scalar, "The arm to start from, whose gates a setting must pass"),
    key("arms", NAMES, "Several arms that one setting must pass together"),
    key("budget", Whole, "The most runs to play, confirmation included. Default: 1000"),
    key("knobs", ByKnob(&Object(TUNE_RANGE)), "The knobs to search, each with its range"),
];

pub(crate) const TUNE_RANGE: &[Key] = &[
    key("from", Number, "The lowest value to try"),
    key("to", Number, "The highest value to try"),
];

pub(crate) const SLURM: &[Key] = &[
    key("shards", Whole, "How many tasks the job array has"),
    key("partition", Scalar, "The partition to submit to"),
    key("time", Scalar, "Each task's time limit, as Slurm writes it"),
    key("cpus", Whole, "Cores for each task"),
    key("memory", Scalar, "Memory for each task, such as 2G"),
    key("account", Scalar, "The account to charge"),
    key("retries", Whole, "How often a lost shard is submitted again"),
    key("args", List(&Text), "Further arguments for sbatch"),
];
