//! A chunk's metrics: the number of runs, then each column's name, layout and values.

use std::collections::HashMap;

use sweepgate_core::{Column, RunTable, Value, Values};

use super::bytes::{Decoder, Encoder, Malformed};

/// Eight bytes a run.
const NUMBERS: u64 = 0;
/// A tag a run.
const BOOLS: u64 = 1;
/// A tag a run, some followed by a value.
const MIXED: u64 = 2;

const MISSING: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const NEW_LABEL: u8 = 4;
/// Followed by the label's position among the column's new labels.
const KNOWN_LABEL: u8 = 5;

const UNKNOWN_TAG: Malformed = Malformed("a value is of an unknown kind");

pub(super) fn encode(table: &RunTable) -> Vec<u8> {
    let mut encoder = Encoder::new();
    encoder.whole(table.len() as u64);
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
                encode_mixed(&mut encoder, values);
            }
        }
    }
    encoder.seal()
}

pub(super) fn decode(blob: &[u8], runs: usize) -> Result<Vec<Column>, Malformed> {
    let mut decoder = Decoder::open(blob)?;
    if decoder.whole()? != runs as u64 {
        return Err(Malformed("it has more or fewer runs than seeds"));
    }
    let mut columns = Vec::new();
    while !decoder.is_finished() {
        let name = decoder.text()?.to_owned();
        let values = match decoder.whole()? {
            NUMBERS => {
                let (numbers, _) = decoder.bytes(8 * runs)?.as_chunks();
                Values::Numbers(numbers.iter().copied().map(f64::from_le_bytes).collect())
            }
            BOOLS => {
                let tags = decoder.bytes(runs)?.iter().copied();
                Values::Bools(tags.map(flag_of).collect::<Result<_, _>>()?)
            }
            MIXED => Values::Mixed(decode_mixed(&mut decoder, runs)?),
            _ => return Err(UNKNOWN_TAG),
        };
        columns.push(Column { name, values });
    }
    let mut names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    names.sort_unstable();
    if names.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(Malformed("it has a metric twice"));
    }
    Ok(columns)
}

fn encode_mixed(encoder: &mut Encoder, values: &[Option<Value>]) {
    let mut labels: HashMap<&str, u64> = HashMap::new();
    for value in values {
        match value {
            None => encoder.bytes([MISSING]),
            Some(Value::Bool(flag)) => encoder.bytes([tag_of(*flag)]),
            Some(Value::Number(number)) => {
                encoder.bytes([NUMBER]);
                encoder.number(*number);
            }
            // Only knobs are lists: the arrays in a result are flattened to a metric for each item.
            Some(Value::List(_)) => encoder.bytes([MISSING]),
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
}

fn decode_mixed(decoder: &mut Decoder, runs: usize) -> Result<Vec<Option<Value>>, Malformed> {
    let mut labels: Vec<Value> = Vec::new();
    let next = |_| match decoder.bytes(1)?[0] {
        NUMBER => Ok(Some(decoder.number()?.into())),
        NEW_LABEL => {
            labels.push(decoder.text()?.into());
            Ok(labels.last().cloned())
        }
        KNOWN_LABEL => {
            let label = usize::try_from(decoder.whole()?).ok().and_then(|at| labels.get(at));
            label.cloned().map(Some).ok_or(Malformed("a label is unknown"))
        }
        tag => Ok(flag_of(tag)?.map(Value::Bool)),
    };
    (0..runs).map(next).collect()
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
