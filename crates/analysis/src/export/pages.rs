//! A column's pages in a Parquet file.
//!
//! Most of a sweep's columns repeat one value for thousands of rows. Polars' encoders visit every row,
//! in code that release builds leave unoptimised, and that took longer than all of the analysis. So flat
//! columns are encoded here, a run of equal values at a time. Polars does lists, compression and the file.

use std::borrow::Cow;

use indexmap::IndexSet;
use polars::prelude::{PolarsResult, StatisticsOptions};
use polars_arrow::array::{Array, BooleanArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::types::NativeType;
use polars_parquet::parquet::CowBuffer;
use polars_parquet::parquet::page::{DataPage, DataPageHeader, DataPageHeaderV1, DictPage};
use polars_parquet::write::{
    CompressedPage, CompressionOptions, Descriptor, Encoding, Page, ParquetType, Version,
    WriteOptions, array_to_columns, compress,
};

const OPTIONS: WriteOptions = WriteOptions {
    statistics: StatisticsOptions {
        min_value: false,
        max_value: false,
        distinct_count: false,
        null_count: false,
        binary_statistics_truncate_length: None,
    },
    compression: CompressionOptions::Zstd(None),
    version: Version::V1,
    data_page_size: None,
};

/// Numbers get a dictionary if their runs are this long on average.
const LONG_RUN: usize = 16;

/// The values of a page that are not null.
enum Encoded {
    Plain(Vec<u8>),
    /// The distinct values and their number, and the runs of positions among them.
    Dictionary {
        values: Vec<u8>,
        count: usize,
        positions: Vec<u8>,
    },
}

/// `array` is of a type that a frame of ours has, with one leaf, and not empty.
pub(super) fn pages(
    array: &dyn Array,
    stored_as: &ParquetType,
) -> PolarsResult<Vec<CompressedPage>> {
    let any = array.as_any();
    let encoded = (any.downcast_ref().map(texts))
        .or_else(|| any.downcast_ref().map(booleans))
        .or_else(|| any.downcast_ref().map(numbers::<f64>))
        .or_else(|| any.downcast_ref().map(numbers::<i64>))
        .or_else(|| any.downcast_ref().map(numbers::<u64>));
    let pages = match (encoded, stored_as) {
        (Some(encoded), ParquetType::PrimitiveType(primitive)) => {
            let primitive_type = primitive.clone();
            flat(array, encoded, Descriptor { primitive_type, max_def_level: 1, max_rep_level: 0 })
        }
        _ => {
            let plain = [Encoding::Plain];
            let leaves = array_to_columns(array.to_boxed(), stored_as.clone(), OPTIONS, &plain)?;
            leaves.into_iter().flatten().collect::<PolarsResult<_>>()?
        }
    };
    pages.into_iter().map(|page| Ok(compress(page, Vec::new(), OPTIONS.compression)?)).collect()
}

fn flat(array: &dyn Array, encoded: Encoded, descriptor: Descriptor) -> Vec<Page> {
    let mut levels = Vec::new();
    match array.validity() {
        None => add_run(&mut levels, array.len(), &[1]),
        Some(validity) => {
            for run in Vec::from_iter(validity).chunk_by(|a, b| a == b) {
                add_run(&mut levels, run.len(), &[run[0].into()]);
            }
        }
    }
    let (dictionary, encoding, values) = match encoded {
        Encoded::Plain(values) => (None, Encoding::Plain, values),
        Encoded::Dictionary { values, count, positions } => {
            let page = DictPage::new(CowBuffer::Owned(values), count, false);
            (Some(Page::Dict(page)), Encoding::RleDictionary, positions)
        }
    };
    let header = DataPageHeader::V1(DataPageHeaderV1 {
        num_values: array.len() as i32,
        encoding: encoding.into(),
        definition_level_encoding: Encoding::Rle.into(),
        repetition_level_encoding: Encoding::Rle.into(),
        statistics: None,
    });
    let bytes = [&(levels.len() as u32).to_le_bytes()[..], &levels, &values].concat();
    let data = DataPage::new(header, CowBuffer::Owned(bytes), descriptor, array.len());
    dictionary.into_iter().chain([Page::Data(data)]).collect()
}

fn texts(array: &Utf8ViewArray) -> Encoded {
    // Equal views are equal texts, and a repeated text has one view.
    let views = present(array, array.views());
    let runs = views.chunk_by(|a, b| a == b);
    let runs = runs.map(|run| {
        let text = match run[0].get_inlined_slice() {
            Some(short) => short,
            None => &array.data_buffers()[run[0].buffer_idx as usize][run[0].offset as usize..],
        };
        (&text[..run[0].length as usize], run.len())
    });
    dictionary(runs, |text, bytes| {
        bytes.extend((text.len() as u32).to_le_bytes());
        bytes.extend(*text);
    })
}

fn numbers<T: NativeType<Bytes = [u8; 8]>>(array: &PrimitiveArray<T>) -> Encoded {
    let numbers = present(array, array.values());
    let numbers: Vec<[u8; 8]> = numbers.iter().map(NativeType::to_le_bytes).collect();
    let runs = || numbers.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
    match runs().nth(numbers.len() / LONG_RUN) {
        Some(_) => Encoded::Plain(numbers.into_flattened()),
        None => dictionary(runs(), |number, bytes| bytes.extend(number)),
    }
}

fn booleans(array: &BooleanArray) -> Encoded {
    let flags = Vec::from_iter(array.values());
    let byte = |flags: &[bool]| flags.iter().rfold(0, |byte, &flag| byte << 1 | u8::from(flag));
    Encoded::Plain(present(array, &flags).chunks(8).map(byte).collect())
}

/// Those of an array's `values` that are not null.
fn present<'v, T: Copy>(array: &dyn Array, values: &'v [T]) -> Cow<'v, [T]> {
    let Some(validity) = array.validity() else { return values.into() };
    values.iter().zip(validity).filter(|(_, is_valid)| *is_valid).map(|(value, _)| *value).collect()
}

fn dictionary<T: Eq + std::hash::Hash>(
    runs: impl Iterator<Item = (T, usize)>,
    add_plain: impl Fn(&T, &mut Vec<u8>),
) -> Encoded {
    let mut distinct = IndexSet::new();
    let runs: Vec<_> = runs.map(|(value, rows)| (distinct.insert_full(value).0, rows)).collect();
    let Some(bits) = distinct.len().checked_ilog2().map(|bits| bits + 1) else {
        return Encoded::Plain(Vec::new());
    };
    let (mut values, mut positions) = (Vec::new(), vec![bits as u8]);
    distinct.iter().for_each(|value| add_plain(value, &mut values));
    for (position, rows) in runs {
        add_run(&mut positions, rows, &position.to_le_bytes()[..bits.div_ceil(8) as usize]);
    }
    Encoded::Dictionary { values, count: distinct.len(), positions }
}

/// A run of Parquet's RLE encoding: twice its length, seven bits to a byte, and then its value.
fn add_run(bytes: &mut Vec<u8>, rows: usize, value: &[u8]) {
    let mut header = 2 * rows;
    while header >= 0x80 {
        bytes.push(header as u8 | 0x80);
        header >>= 7;
    }
    bytes.push(header as u8);
    bytes.extend(value);
}
