//! The tuned values as YAML, to paste under a spec's `arms`.

use sweepgate_core::Value;
use sweepgate_search::tune::Tuning;

use super::TunedCandidate;

pub fn arms(tuning: &Tuning, candidates: &[TunedCandidate]) -> String {
    let mut text = String::from("arms:\n");
    for (index, candidate) in candidates.iter().enumerate() {
        text += &format!("  {}:\n", scalar(&arm_name(candidates, index)));
        if let Some(arm) = &candidate.arm {
            text += &format!("    extends: {}\n", scalar(arm));
        }
        let (mut grid, mut set) = (Vec::new(), Vec::new());
        for (at, (knob, _)) in candidate.points[0].iter().enumerate() {
            let mut values: Vec<String> = Vec::new();
            for value in candidate.points.iter().map(|point| spell(&point[at].1)) {
                values.extend((!values.contains(&value)).then_some(value));
            }
            match &values[..] {
                _ if tuning.knobs.contains_key(knob) => {}
                [only] => set.push((knob, only.clone())),
                _ => grid.push(format!("{}: [{}]", scalar(knob), values.join(", "))),
            }
        }
        // A candidate without a name has the whole of the spec's grid, which the arm then takes.
        if !candidate.points[0].is_empty() && !candidate.name.is_empty() {
            text += &format!("    grid: {{{}}}\n", grid.join(", "));
        }
        text += "    set:\n";
        let tuned = tuning.changes.iter().map(|change| (&change.knob, spell(&change.now.into())));
        for (knob, value) in set.into_iter().chain(tuned) {
            text += &format!("      {}: {value}\n", scalar(knob));
        }
    }
    text
}

fn spell(value: &Value) -> String {
    match value {
        Value::Text(label) => quoted(label),
        Value::List(_) => serde_json::json!(value).to_string(),
        other => other.to_string(),
    }
}

fn arm_name(candidates: &[TunedCandidate], index: usize) -> String {
    let arm = &candidates[index].arm;
    let name = arm.as_ref().map_or("tuned".to_owned(), |arm| format!("{arm}_tuned"));
    match candidates.iter().filter(|other| other.arm == *arm).count() {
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
