//! Names that say that their values are percentages.

/// Whether a name gives its unit as `%`, as `Accuracy (%)` does and `top 5% damage` does not.
pub fn is_percent_name(name: &str) -> bool {
    name.split_once(['%', '％'])
        .is_some_and(|(before, _)| !before.trim_end().ends_with(|c: char| c.is_ascii_digit()))
}
