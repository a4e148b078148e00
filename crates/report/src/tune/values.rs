//! The tuned values as YAML, to paste under a spec's `arms`.

use sweepgate_core::Value;
use sweepgate_search::tune::{TunedCell, Tuning};

pub fn arms(tuning: &Tuning) -> String {
    let mut text = String::from("arms:\n");
    for (index, cell) in tuning.cells.iter().enumerate() {
        text += &format!("  {}:\n", scalar(&arm_name(tuning, cell, index)));
        if let Some(arm) = &cell.arm {
            text += &format!("    extends: {}\n", scalar(arm));
        }
        if !cell.grid_point.is_empty() {
            text += "    grid: {}\n";
        }
        text += "    set:\n";
        let kept = cell.grid_point.iter().filter(|(knob, _)| !tuning.knobs.contains_key(knob));
        let tuned = tuning.changes.iter().map(|change| (change.knob.clone(), change.now.into()));
        for (knob, value) in kept.cloned().chain(tuned) {
            let value = match value {
                Value::Text(label) => quoted(&label),
                Value::List(_) => serde_json::json!(value).to_string(),
                other => other.to_string(),
            };
            text += &format!("      {}: {value}\n", scalar(&knob));
        }
    }
    text
}

fn arm_name(tuning: &Tuning, cell: &TunedCell, index: usize) -> String {
    let name = cell.arm.as_ref().map_or("tuned".to_owned(), |arm| format!("{arm}_tuned"));
    match tuning.cells.iter().filter(|other| other.arm == cell.arm).count() {
        1 => name,
        _ => format!("{name}_{}", index + 1),
    }
}

/// Quoted, unless YAML is sure to read it back as the same text.
fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let keywords = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_keyword = keywords.contains(&text.to_ascii_lowercase().as_str());
    if is_word && !is_keyword { text.to_owned() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
