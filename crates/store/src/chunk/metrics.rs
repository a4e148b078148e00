//! A chunk's metrics: the number of runs, then each column's name, layout and values.
//!
//! Where some run has several rows, the blob starts with a 0, and the number of runs is followed by
//! each run's number of rows.

use std::collections::HashMap;

use sweepgate_core::{Column, MetricKind, RunTable, SparseValues, Value, Values};

use super::MOST_ROWS;
use super::bytes::{Decoder, Encoder, Malformed};

/// Eight bytes a row.
const NUMBERS: u64 = 0;
/// A tag a row.
const BOOLS: u64 = 1;
/// A tag a row, some followed by a value.
const MIXED: u64 = 2;
/// One of the layouts above and the number of values, then each one's row and a tagged value.
const SPARSE: u64 = 3;
/// By layout, what its values are kept as.
const STORAGE: [MetricKind; 3] = [MetricKind::Number, MetricKind::Bool, MetricKind::Label];

const MISSING: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const NEW_LABEL: u8 = 4;
/// Followed by the label's position among the column's new labels.
const KNOWN_LABEL: u8 = 5;
/// Followed by the number of items, and a tagged value for each.
const LIST: u8 = 6;

const SEVERAL_ROWS: u64 = 0;
/// Deeper than any reader lets a list nest. It bounds the decoder's stack.
const MOST_DEPTH: usize = 128;

const UNKNOWN_TAG: Malformed = Malformed("a value is of an unknown kind");

pub(super) fn encode(table: &RunTable) -> Vec<u8> {
    let mut encoder = Encoder::new();
    if table.has_repeated_seeds() {
        encoder.whole(SEVERAL_ROWS);
        encoder.whole(table.run_count() as u64);
        table.runs().for_each(|(_, rows)| encoder.whole(rows.len() as u64));
    } else {
        encoder.whole(table.len() as u64);
    }
    for column in table.columns() {
        encoder.text(&column.name);
        match &column.values {
            Values::Numbers(numbers) => {
                encoder.whole(NUMBERS);
                numbers.iter().for_each(|number| encoder.number(*number));
            }
            Values::Bools(flags) => {
                encoder.whole(BOOLS);
                encoder.bytes(flags.iter().map(|flag| flag.map_or(MISSING, tag_of)));
            }
            Values::Mixed(values) => {
                encoder.whole(MIXED);
                let mut labels = HashMap::new();
                for value in values {
                    encode_value(&mut encoder, value.as_ref(), &mut labels);
                }
            }
            Values::Sparse(values) => {
                let layout = STORAGE.iter().position(|&kind| kind == column.values.storage());
                encoder.whole(SPARSE);
                encoder.whole(layout.map_or(MIXED, |layout| layout as u64));
                encoder.whole(values.entries().len() as u64);
                let mut labels = HashMap::new();
                for (row, value) in values.entries() {
                    encoder.whole(*row as u64);
                    encode_value(&mut encoder, Some(value), &mut labels);
                }
            }
        }
    }
    encoder.seal()
}

/// Takes each run's seed, and returns each row's with the columns.
pub(super) fn decode(blob: &[u8], seeds: Vec<u64>) -> Result<(Vec<u64>, Vec<Column>), Malformed> {
    let mut decoder = Decoder::open(blob)?;
    let seeds = decode_rows(&mut decoder, seeds)?;
    let rows = seeds.len();
    let mut columns = Vec::new();
    while !decoder.is_finished() {
        let name = decoder.text()?.to_owned();
        let values = match decoder.whole()? {
            NUMBERS => {
                let (numbers, _) = decoder.bytes(8 * rows)?.as_chunks();
                Values::Numbers(numbers.iter().copied().map(f64::from_le_bytes).collect())
            }
            BOOLS => {
                let tags = decoder.bytes(rows)?.iter().copied();
                Values::Bools(tags.map(flag_of).collect::<Result<_, _>>()?)
            }
            MIXED => {
                let mut labels = Vec::new();
                let values = (0..rows).map(|_| decode_value(&mut decoder, &mut labels, 0));
                Values::Mixed(values.collect::<Result<_, _>>()?)
            }
            SPARSE => Values::Sparse(decode_sparse(&mut decoder, rows)?),
            _ => return Err(UNKNOWN_TAG),
        };
        columns.push(Column { name, values });
    }
    let mut names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    names.sort_unstable();
    if names.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(Malformed("it has a metric twice"));
    }
    Ok((seeds, columns))
}

fn decode_sparse(decoder: &mut Decoder, rows: usize) -> Result<SparseValues, Malformed> {
    let position = |whole: u64| usize::try_from(whole).unwrap_or(usize::MAX);
    let storage = *STORAGE.get(position(decoder.whole()?)).ok_or(UNKNOWN_TAG)?;
    let (mut labels, mut entries) = (Vec::new(), Vec::new());
    for _ in 0..decoder.whole()? {
        let row = position(decoder.whole()?);
        entries.push((row, decode_value(decoder, &mut labels, 0)?.ok_or(UNKNOWN_TAG)?));
    }
    SparseValues::new(rows, entries, storage).ok_or(Malformed("a value is out of place"))
}

fn decode_rows(decoder: &mut Decoder, seeds: Vec<u64>) -> Result<Vec<u64>, Malformed> {
    let first = decoder.whole()?;
    let runs = if first == SEVERAL_ROWS { decoder.whole()? } else { first };
    if runs != seeds.len() as u64 {
        return Err(Malformed("it has more or fewer runs than seeds"));
    }
    if first != SEVERAL_ROWS {
        return Ok(seeds);
    }
    let mut rows = Vec::new();
    for seed in seeds {
        let count = decoder.whole()?;
        if count == 0 || count > (MOST_ROWS - rows.len()) as u64 {
            return Err(Malformed("a run has no rows, or too many"));
        }
        rows.resize(rows.len() + count as usize, seed);
    }
    Ok(rows)
}

fn encode_value<'a>(
    encoder: &mut Encoder,
    value: Option<&'a Value>,
    labels: &mut HashMap<&'a str, u64>,
) {
    match value {
        None => encoder.bytes([MISSING]),
        Some(Value::Bool(flag)) => encoder.bytes([tag_of(*flag)]),
        Some(Value::Number(number)) => {
            encoder.bytes([NUMBER]);
            encoder.number(*number);
        }
        Some(Value::List(items)) => {
            encoder.bytes([LIST]);
            encoder.whole(items.len() as u64);
            items.iter().for_each(|item| encode_value(encoder, Some(item), labels));
        }
        Some(Value::Text(label)) => match labels.get(&**label) {
            Some(position) => {
                encoder.bytes([KNOWN_LABEL]);
                encoder.whole(*position);
            }
            None => {
                encoder.bytes([NEW_LABEL]);
                encoder.text(label);
                labels.insert(label, labels.len() as u64);
            }
        },
    }
}

fn decode_value(
    decoder: &mut Decoder,
    labels: &mut Vec<Value>,
    depth: usize,
) -> Result<Option<Value>, Malformed> {
    match decoder.bytes(1)?[0] {
        NUMBER => Ok(Some(decoder.number()?.into())),
        NEW_LABEL => {
            labels.push(decoder.text()?.into());
            Ok(labels.last().cloned())
        }
        KNOWN_LABEL => {
            let label = usize::try_from(decoder.whole()?).ok().and_then(|at| labels.get(at));
            label.cloned().map(Some).ok_or(Malformed("a label is unknown"))
        }
        LIST if depth < MOST_DEPTH => (0..decoder.whole()?)
            .map(|_| decode_value(decoder, labels, depth + 1)?.ok_or(UNKNOWN_TAG))
            .collect::<Result<Value, _>>()
            .map(Some),
        tag => Ok(flag_of(tag)?.map(Value::Bool)),
    }
}

fn tag_of(flag: bool) -> u8 {
    if flag { TRUE } else { FALSE }
}

fn flag_of(tag: u8) -> Result<Option<bool>, Malformed> {
    match tag {
        MISSING => Ok(None),
        FALSE | TRUE => Ok(Some(tag == TRUE)),
        _ => Err(UNKNOWN_TAG),
    }
}
