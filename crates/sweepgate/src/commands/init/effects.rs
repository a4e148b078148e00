//! Finds out which of a project's numbers reach its harness's results.

use sweepgate_core::text::list;

use super::draft::Draft;
use super::scan::numbers::FileKnob;
use super::survey::{StartOptions, differing, observe};
use super::workspace::Workspace;
use crate::exit::Problem;

const MOST_KNOBS: usize = 8;

/// Gives the draft those `candidates` that are seen to change a result. If none is, and
/// `needs_knobs`, it gets the likeliest. `repeats` says that a difference between runs means anything.
pub(super) fn choose_knobs(
    workspace: &mut Workspace,
    draft: &mut Draft,
    candidates: Vec<FileKnob>,
    repeats: bool,
    needs_knobs: bool,
) -> Result<(), Problem> {
    let mut proven = Vec::new();
    for knob in candidates.iter().filter(|_| repeats) {
        if proven.len() < MOST_KNOBS && has_effect(workspace, draft, knob)? {
            proven.push(knob.clone());
        }
    }
    let is_proven = !proven.is_empty();
    draft.file_knobs = match is_proven {
        true => proven,
        false => candidates.into_iter().filter(|_| needs_knobs).take(MOST_KNOBS).collect(),
    };
    let names = list(draft.file_knobs.iter().map(|knob| &knob.name));
    let more = "`sweepgate knobs FILE` lists a file's";
    draft.findings.extend(match (draft.file_knobs.is_empty(), is_proven) {
        (true, _) => needs_knobs.then(|| format!("No number to sweep was found; {more} numbers.")),
        (_, true) => Some(format!("Numbers that change the results: {names}. {more} others.")),
        (_, false) => Some(format!(
            "Numbers that look worth sweeping, though no run has shown their effect: {names}. \
             {more} others."
        )),
    });
    Ok(())
}

/// A lower and a higher value to try. A share stays below 1, and a whole number whole.
pub(super) fn neighbours(value: f64, is_whole: bool, factor: f64) -> [f64; 2] {
    let unit = match is_whole {
        true => 1.0,
        false => 10_f64.powf(value.abs().log10().floor() - 1.0),
    };
    let rounded =
        |number: f64| format!("{:.12}", (number / unit).round() * unit).parse().unwrap_or(number);
    let step = (value.abs() * factor).max(unit);
    let is_share = !is_whole && value.abs() < 1.0;
    let higher = if is_share { (value + step).min((value + 1.0) / 2.0) } else { value + step };
    [rounded(value - step), rounded(higher)]
}

fn has_effect(workspace: &mut Workspace, draft: &Draft, knob: &FileKnob) -> Result<bool, Problem> {
    for value in neighbours(knob.value, knob.is_whole, 0.6).into_iter().rev() {
        if !workspace.has_time() {
            break;
        }
        let variation = StartOptions { knob: Some((knob, value)), ..StartOptions::default() };
        let Some(changed) = observe(workspace, draft, variation)? else { continue };
        let differing = differing(&draft.results.reading.rows, &changed.rows);
        if !changed.rows.is_empty() && !differing.is_subset(&draft.wall_clock_fields) {
            return Ok(true);
        }
    }
    Ok(false)
}
