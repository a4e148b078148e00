//! `knobs`: list the numbers in a game's files that a spec can sweep.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;
use sweepgate_core::Value;
use sweepgate_core::text::with_slashes;
use sweepgate_patch::{ListedNumber, PatchFile};

use crate::context::Context;
use crate::exit::{Exit, Problem};
use crate::{game_file, terminal};

/// List the numbers in a game's files that can be swept, ready to paste under `command`
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  sweepgate knobs data/balance.json player.gd

Run it in the folder that the game is played in: paths are printed as they are given.")]
pub(crate) struct Args {
    /// Data files, Godot or Unity resources, or source code
    #[arg(required = true, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
struct KnobList {
    knobs: Vec<ListedKnob>,
}

#[derive(Serialize)]
struct ListedKnob {
    /// No other in the list has it.
    name: String,
    file: String,
    at: String,
    value: Value,
    line: usize,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let mut list = KnobList { knobs: Vec::new() };
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (index, path) in args.files.iter().enumerate() {
        if args.files[..index].contains(path) {
            continue;
        }
        let file = with_slashes(&path.to_string_lossy());
        let numbers = (game_file::read(path).map_err(|why| format!("{file}: {why}")))
            .and_then(|bytes| PatchFile::new(&file, bytes)?.numbers())
            .map_err(Problem::bad_input)?;
        if numbers.is_empty() {
            terminal::note(&format!("{file} has no number that `at` can name; try `pattern`"));
        }
        for ListedNumber { at, value, line, mut name, .. } in numbers {
            while let earlier @ 2.. = *uses.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1)
            {
                name = format!("{name}_{earlier}");
            }
            list.knobs.push(ListedKnob { name, file: file.clone(), at, value: value.into(), line });
        }
    }
    terminal::show_text(context, &list, || yaml(&list))?;
    Ok(Exit::Success)
}

fn yaml(list: &KnobList) -> String {
    let entry = |ListedKnob { name, file, at, value, line }: &ListedKnob| {
        let [name, file, at] = [name, file, at].map(|text| scalar(text));
        format!("    {name}: {{file: {file}, at: {at}}}  # {value}, line {line}\n")
    };
    let entries: String = list.knobs.iter().map(entry).collect();
    if entries.is_empty() { entries } else { format!("  knobs:\n{entries}") }
}

/// Quoted, unless YAML reads it back as the same text inside braces.
fn scalar(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_./-".contains(c))
        && !text.starts_with('-')
        && !text.eq_ignore_ascii_case("null");
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}
