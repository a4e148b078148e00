//! The sets of files that commands write, and how to know one of them by its content.

use std::fs;
use std::path::Path;

/// The files that one kind of command writes. Each set is replaced as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Product {
    Report,
    Tune,
    Cliff,
    Solve,
    Fit,
    History,
}

impl Product {
    /// The set that a file belongs to, by its path in the results folder.
    pub fn of(path: &str) -> Self {
        match path.trim_start_matches("charts/").split('.').next().unwrap_or_default() {
            "tune" | "tuned" | "tune-targets" => Self::Tune,
            "cliff" => Self::Cliff,
            "solve" => Self::Solve,
            "history" => Self::History,
            stem if stem.starts_with("fit-") => Self::Fit,
            _ => Self::Report,
        }
    }
}

/// The files whose names do not depend on the spec.
pub(super) fn fixed_paths() -> impl Iterator<Item = &'static str> {
    "report.md report.json report.html junit.xml summary.csv runs.parquet stats.parquet \
     tune.json tuned.yaml tuned.json tuned.patch.json charts/tune.svg charts/tune.png \
     charts/tune-targets.svg charts/tune-targets.png solve.csv \
     cliff.json charts/cliff.svg charts/cliff.png solve.json charts/solve.svg charts/solve.png"
        .split(' ')
}

/// Whether a file that no manifest lists is ours all the same, as in a folder that was checked out
/// or copied in part. A file that has no mark of its own goes by the one that is written with it.
pub(super) fn looks_like_ours(dir: &Path, path: &str) -> bool {
    let text = |path: &str| fs::read_to_string(dir.join(path)).unwrap_or_default();
    let json = |path: &str| serde_json::from_str(&text(path)).unwrap_or(serde_json::Value::Null);
    let has_fields = |path: &str, fields: &str| {
        let json = json(path);
        fields.split(' ').all(|field| json.get(field).is_some())
    };
    match path {
        "report.md" => text(path).lines().next().is_some_and(|title| {
            let outcomes = ["accepted", "rejected", "inconclusive", "incomplete", "ungated"];
            title.starts_with("# ")
                && outcomes.iter().any(|end| title.ends_with(&format!(": {end}")))
        }),
        "report.json" | "runs.parquet" | "stats.parquet" => {
            has_fields("report.json", "format outcome reason cells")
        }
        "report.html" => text(path).contains("script-src 'unsafe-inline'; img-src data:\">"),
        "junit.xml" => text(path).contains("<testsuites name=\"sweepgate\""),
        "summary.csv" => text(path).starts_with("cell,arm,block,stat,value,"),
        "tune.json" => has_fields(path, "format outcome search_runs"),
        "tuned.json" | "tuned.patch.json" | "tuned.yaml" => {
            looks_like_ours(dir, "tune.json") && json("tune.json")["outcome"] == "accepted"
        }
        "solve.csv" => {
            has_fields("solve.json", "each solutions") && text(path).contains(",low,high,")
        }
        "cliff.json" | "solve.json" => {
            has_fields(path, "finding between") || has_fields(path, "each solutions")
        }
        _ if path.starts_with("logs/") => text(path).starts_with("cell:   "),
        _ => {
            let svg = Path::new(path).with_extension("svg");
            text(&svg.to_string_lossy()).contains("font-family=\"DejaVu Sans,Verdana,sans-serif\"")
        }
    }
}
