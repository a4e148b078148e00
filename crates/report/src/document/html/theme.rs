//! The charts' colours in the dark theme.

use crate::chart::Colour;

const DARK: [(Colour, &str); 9] = [
    (Colour::Background, "var(--card)"),
    (Colour::Text, "var(--text)"),
    (Colour::Muted, "var(--muted)"),
    (Colour::Grid, "var(--rule)"),
    (Colour::Good, "var(--good)"),
    (Colour::Bad, "var(--bad)"),
    (Colour::Unsure, "var(--unsure)"),
    (Colour::Series(0), "#3f97e0"),
    (Colour::Series(5), "#b5e3fa"),
];

/// Style rules that recolour the inline charts, which name their colours in attributes.
pub(super) fn dark_charts() -> String {
    let rules = DARK.iter().flat_map(|(colour, dark)| {
        let [red, green, blue] = colour.rgb();
        ["fill", "stroke"].map(|paint| {
            format!("svg [{paint}=\"#{red:02X}{green:02X}{blue:02X}\"] {{ {paint}: {dark}; }}\n")
        })
    });
    format!("@media screen and (prefers-color-scheme: dark) {{\n{}}}\n", rules.collect::<String>())
}
