//! runs.parquet.

use std::io::{Sink, Write, sink};

use polars::io::parquet::write::BatchedWriter;
use polars::prelude::{
    DataType, Field, KeyValueMetadata, ParquetCompression, ParquetWriter, PolarsError,
    PolarsResult, Schema, StatisticsOptions,
};
use sweepgate_core::{RunTable, Value};
use sweepgate_gates::{Counted, Evaluator, Runs};
use sweepgate_spec::{Cell, Plan};

use super::frame::{self, Cells};
use super::layout::Layout;
use super::notes::{self, Notes};

/// Bounds the memory that writing takes, however many runs there are.
const ROWS_IN_A_GROUP: usize = 1 << 16;

/// Writes a row for each counted run of the selected cells: in the plan's order of cells, then by
/// block, then by seed. The same runs give the same bytes.
pub fn runs_parquet(
    plan: &Plan,
    runs: &Runs,
    counted: &[Counted],
    writer: impl Write,
) -> Result<(), String> {
    let cells: Vec<CellRuns> = (plan.cells.iter().zip(runs).zip(counted))
        .map(|((cell, table), counted)| CellRuns { cell, table, counted })
        .filter(|runs| runs.cell.selected)
        .collect();
    write(plan, &cells, writer).map_err(|error| error.to_string())
}

pub(super) struct CellRuns<'a> {
    pub cell: &'a Cell,
    pub table: &'a RunTable,
    pub counted: &'a Counted,
}

fn write(plan: &Plan, cells: &[CellRuns], writer: impl Write) -> PolarsResult<()> {
    let Layout { notes, mut columns } = Layout::new(plan, cells);
    let mut file = File::new(writer, &notes, &columns)?;
    let mut room = ROWS_IN_A_GROUP;
    for CellRuns { cell, table, counted } in cells {
        let evaluator = Evaluator::new(plan, cell, table);
        for (block, rows) in plan.blocks.iter().zip(&counted.blocks) {
            let mut rest = &rows[..];
            while !rest.is_empty() {
                let (rows, later) = rest.split_at(room.min(rest.len()));
                append(&mut columns, &notes, cell, &block.name, &evaluator, rows);
                (rest, room) = (later, room - rows.len());
                if room == 0 {
                    file.write_group(&mut columns)?;
                    room = ROWS_IN_A_GROUP;
                }
            }
        }
    }
    file.write_group(&mut columns)?;
    file.writer.finish().map(drop)
}

fn append(
    columns: &mut [(String, Cells)],
    notes: &Notes,
    cell: &Cell,
    block: &str,
    evaluator: &Evaluator,
    rows: &[usize],
) {
    let [(_, name), (_, arm), (_, blocks), (_, seeds), (_, status), rest @ ..] = columns else {
        unreachable!("a layout starts with the five fixed columns");
    };
    let table = evaluator.table();
    let failure = |row: usize| table.failures().get(&table.seeds()[row]).map(|f| f.kind);
    name.repeat(Some(cell.name.as_str().into()), rows.len());
    arm.repeat(cell.arm.as_deref().map(Value::from), rows.len());
    blocks.repeat(Some(block.into()), rows.len());
    seeds.extend_seeds(rows.iter().map(|&row| table.seeds()[row]));
    let (knobs, metrics) = rest.split_at_mut(notes.knobs.len());
    for (note, (_, cells)) in notes.knobs.iter().zip(knobs) {
        cells.repeat(evaluator.knobs().get(&note.name).cloned(), rows.len());
    }
    for rows in rows.chunk_by(|&a, &b| failure(a) == failure(b)) {
        let failure = failure(rows[0]);
        status.repeat(Some(failure.map_or("ok", |kind| kind.as_str()).into()), rows.len());
        for (note, (_, cells)) in notes.metrics.iter().zip(&mut *metrics) {
            // The evaluator would answer with a knob of that name.
            let exists = note.expr.is_some() || table.column(&note.name).is_some();
            if failure.is_some() || !exists {
                cells.repeat(None, rows.len());
                continue;
            }
            let series = evaluator.metric(&note.name);
            rows.iter().for_each(|&row| cells.push(series.get(row)));
        }
    }
}

/// Polars tries a dictionary for every column of numbers or text, in code that release builds leave
/// unoptimised, and has no option against it. It picks encodings from the schema but encodes each
/// array by its own type, so pages come from a second writer, whose schema of booleans makes them
/// all plain. Compression removes the repeats instead.
struct File<W: Write> {
    writer: BatchedWriter<W>,
    plain_encoder: BatchedWriter<Sink>,
}

impl<W: Write> File<W> {
    fn new(writer: W, notes: &Notes, columns: &[(String, Cells)]) -> PolarsResult<Self> {
        let schema = |data_type: fn(&Cells) -> DataType| -> Schema {
            columns.iter().map(|(name, cells)| Field::new(name.into(), data_type(cells))).collect()
        };
        let notes = serde_json::to_string(notes)
            .map_err(|error| PolarsError::ComputeError(error.to_string().into()))?;
        let metadata = KeyValueMetadata::from_static(vec![(notes::KEY.to_owned(), notes)]);
        let writer = configured(writer).with_key_value_metadata(Some(metadata));
        Ok(Self {
            writer: writer.batched(&schema(Cells::data_type))?,
            plain_encoder: configured(sink()).batched(&schema(|_| DataType::Boolean))?,
        })
    }

    fn write_group(&mut self, columns: &mut [(String, Cells)]) -> PolarsResult<()> {
        let frame = frame::drain(columns)?;
        let groups = self.plain_encoder.encode_and_compress(&frame).collect::<PolarsResult<_>>()?;
        self.writer.write_row_groups(groups)
    }
}

fn configured<W: Write>(writer: W) -> ParquetWriter<W> {
    ParquetWriter::new(writer)
        .with_compression(ParquetCompression::Zstd(None))
        .with_statistics(StatisticsOptions::empty())
        .set_parallel(false)
}
