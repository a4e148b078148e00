//! The charts' colours in the dark theme.

use crate::chart::Ink;

const DARK: [(Ink, &str); 9] = [
    (Ink::Paper, "var(--card)"),
    (Ink::Text, "var(--text)"),
    (Ink::Muted, "var(--muted)"),
    (Ink::Grid, "var(--rule)"),
    (Ink::Good, "var(--good)"),
    (Ink::Bad, "var(--bad)"),
    (Ink::Unsure, "var(--unsure)"),
    (Ink::Series(0), "#3f97e0"),
    (Ink::Series(5), "#b5e3fa"),
];

/// Style rules that recolour the inline charts, which name their colours in attributes.
pub(super) fn dark_charts() -> String {
    let rules = DARK.iter().flat_map(|(ink, dark)| {
        let [red, green, blue] = ink.rgb();
        ["fill", "stroke"].map(|paint| {
            format!("svg [{paint}=\"#{red:02X}{green:02X}{blue:02X}\"] {{ {paint}: {dark}; }}\n")
        })
    });
    format!("@media screen and (prefers-color-scheme: dark) {{\n{}}}\n", rules.collect::<String>())
}
