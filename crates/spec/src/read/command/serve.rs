//! What cannot go with `serve: true`.

use crate::command::{CommandSpec, Format, Piece};
use crate::read::reader::{Fields, SpecReader};

pub(super) fn check(reader: &mut SpecReader, fields: &Fields, command: &CommandSpec) {
    let span = |key: &str| fields.get(key).map_or(&fields.span, |node| &node.span);
    let is_of_run = |piece: &Piece| matches!(piece, Piece::Seed | Piece::LastSeed | Piece::Count);
    if command.pieces().any(is_of_run) {
        (reader.error(span("run"), "a served process is started without a seed")).help(
            r#"remove {seed}, {last_seed} and {count}: each run comes as a line {"seed": 7, "knobs": {...}} on standard input"#,
        );
    }
    if command.patches.seed_file().is_some() {
        (reader.error(span("seed"), "a served process is given each seed on its input"))
            .help("remove `seed`, or `serve`");
    }
    if command.batch > 1 {
        (reader.error(span("batch"), "a served process plays any number of seeds"))
            .help("remove `batch`, or `serve`");
    }
    let output = &command.output;
    if output.file().is_some() {
        (reader.error(span("output"), "a served process must print its rows, not write a file"))
            .help("remove `from`, or set it to stderr");
    }
    if output.stop_after_result {
        (reader.error(span("output"), "a served process goes on after its result"))
            .help("remove `stop_after_result`");
    }
    if output.per_seed.is_some() && !matches!(output.format, Format::Json { rows: Some(_) }) {
        (reader.error(span("output"), "nothing shows which row of a served run is its last"))
            .help("print a run's rows as one JSON document, and name its array in `output.rows`");
    }
}
