//! How a name in an expression finds its values among a game's metrics.

/// Whether the metric called `recorded` gives `name` a value: as itself, as the list that `name` is
/// an item of (`hp.0`), as one of the keys under `name`, or as a match for its `*`.
pub fn supplies(recorded: &str, name: &str) -> bool {
    let is_under =
        |outer: &str, inner: &str| inner.strip_prefix(outer)?.strip_prefix('.').map(drop);
    let is_item = || indices(recorded, &name.replacen(".*", ".0", 1)).is_some();
    recorded == name
        || is_under(name, recorded).is_some()
        || key_in(name, recorded).is_some()
        || is_item()
}

/// Where to look for what [`supplies`] `name`: each name that it starts with, itself included, and
/// everything under the second part, which is `name` up to any `.*`.
pub fn possible_suppliers(name: &str) -> (impl Iterator<Item = &str>, &str) {
    let starts = name.match_indices('.').map(|(dot, _)| &name[..dot]).chain([name]);
    (starts, name.split_once(".*").map_or(name, |(before, _)| before))
}

/// The positions by which `name` goes into the list called `list`: 1 and 2 for `offered.1.2`.
pub fn indices(list: &str, name: &str) -> Option<Vec<usize>> {
    name.strip_prefix(list)?.strip_prefix('.')?.split('.').map(|at| at.parse().ok()).collect()
}

pub fn is_pattern(name: &str) -> bool {
    name.contains(".*")
}

/// What the `*` of `pattern` stands for in `name`.
pub fn key_in<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    let (before, after) = pattern.split_once(".*")?;
    name.strip_prefix(before)?.strip_prefix('.')?.strip_suffix(after).filter(|key| !key.is_empty())
}

pub fn with_key(pattern: &str, key: &str) -> String {
    pattern.replacen(".*", &format!(".{key}"), 1)
}
