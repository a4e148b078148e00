//! What the values of a Parquet column mean, by the format's "Logical Types".

use polars_arrow::array::{
    Array, BooleanArray, FixedSizeBinaryArray, PrimitiveArray, Utf8ViewArray,
};
use polars_arrow::datatypes::{ArrowDataType, TimeUnit};
use polars_arrow::types::NativeType;
use polars_parquet::parquet::schema::types::PrimitiveType;
use polars_parquet::read::{PhysicalType, PrimitiveConvertedType, PrimitiveLogicalType};
use sweepgate_core::{MAX_EXACT_INTEGER, Value, Values};
use sweepgate_ingest::spelling::{composed, trim};
use sweepgate_ingest::table::{MOST_TEXT_BYTES, RawValues};

type Arrays = [Box<dyn Array>];

pub(super) struct ColumnType {
    pub decoded_as: ArrowDataType,
    meaning: Meaning,
}

#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    /// An integer with so many decimal places.
    Decimal(usize),
    /// A count of seconds with so many decimal places.
    Duration(usize),
    /// Months, days and milliseconds, as DuckDB writes a duration.
    Interval,
    Float16,
}

impl ColumnType {
    /// `stored` is the type that Parquet's own schema gives, and `noted` the one in Arrow's.
    /// `None` for a column that cannot be a metric, such as a date.
    pub fn of(
        primitive: &PrimitiveType,
        stored: &ArrowDataType,
        noted: Option<&ArrowDataType>,
    ) -> Option<Self> {
        use ArrowDataType::*;
        let is_enum = primitive.converted_type == Some(PrimitiveConvertedType::Enum);
        let is_half = primitive.logical_type == Some(PrimitiveLogicalType::Float16);
        let (decoded_as, meaning) = match (stored, noted, primitive.physical_type) {
            (Int64, Some(Duration(unit)), _) => {
                let places = match unit {
                    TimeUnit::Second => 0,
                    TimeUnit::Millisecond => 3,
                    TimeUnit::Microsecond => 6,
                    TimeUnit::Nanosecond => 9,
                };
                (Int64, Meaning::Duration(places))
            }
            (&Decimal(_, scale), _, PhysicalType::FixedLenByteArray(size)) => {
                (FixedSizeBinary(size), Meaning::Decimal(scale))
            }
            (&Decimal(_, scale), ..) => (stored.clone(), Meaning::Decimal(scale)),
            (Interval(_), ..) => (FixedSizeBinary(12), Meaning::Interval),
            (FixedSizeBinary(2), ..) if is_half => (stored.clone(), Meaning::Float16),
            (BinaryView, ..) if is_enum => (Utf8View, Meaning::Plain),
            (Int8 | Int16 | UInt8 | UInt16, ..) => (Int32, Meaning::Plain),
            (Int32 | Int64 | UInt32 | UInt64 | Float32 | Float64 | Boolean | Utf8View, ..) => {
                (stored.clone(), Meaning::Plain)
            }
            _ => return None,
        };
        Some(Self { decoded_as, meaning })
    }

    /// Text that `is_exact` keeps the spaces at its ends.
    pub fn values(&self, arrays: &Arrays, is_exact: bool) -> Result<RawValues, String> {
        use ArrowDataType::*;
        Ok(match (self.meaning, &self.decoded_as) {
            (Meaning::Decimal(scale), FixedSizeBinary(_)) => {
                let wide = binaries(arrays).map(|bytes| bytes.map(big_endian).transpose());
                decimals(wide.collect::<Result<Vec<_>, _>>()?.into_iter(), scale)
            }
            (Meaning::Decimal(scale), _) => decimals(items::<i128>(arrays), scale),
            (Meaning::Duration(places), _) => {
                times(items::<i64>(arrays).map(|count| Some(scaled(count?.into(), places))))
            }
            (Meaning::Interval, _) => {
                let seconds = binaries(arrays).map(|bytes| bytes.map(interval).transpose());
                times(seconds.collect::<Result<Vec<_>, _>>()?.into_iter())
            }
            (Meaning::Float16, _) => numbers(binaries(arrays).map(|bytes| Some(half(bytes?)))),
            (_, Int32) => numbers(items::<i32>(arrays).map(|n| n.map(f64::from))),
            (_, UInt32) => numbers(items::<u32>(arrays).map(|n| n.map(f64::from))),
            (_, Int64) => decimals(items::<i64>(arrays).map(|n| n.map(i128::from)), 0),
            (_, UInt64) => decimals(items::<u64>(arrays).map(|n| n.map(i128::from)), 0),
            // Through its shortest text, a stored 0.1 stays 0.1.
            (_, Float32) => numbers(items::<f32>(arrays).map(|n| n?.to_string().parse().ok())),
            (_, Float64) => numbers(items::<f64>(arrays)),
            (_, Boolean) => RawValues::Typed(Values::Bools(
                of_type::<BooleanArray>(arrays).flat_map(BooleanArray::iter).collect(),
            )),
            _ => {
                let texts = || of_type::<Utf8ViewArray>(arrays).flat_map(Utf8ViewArray::iter);
                if texts().flatten().map(|text| text.len() as u64).sum::<u64>() > MOST_TEXT_BYTES {
                    return Err("the text is over 2 GB, unpacked, which is the limit".into());
                }
                let texts = texts().map(Option::unwrap_or_default);
                RawValues::Text(match is_exact {
                    true => texts.collect(),
                    false => texts.map(|text| composed(trim(text))).collect(),
                })
            }
        })
    }

    /// The values inside a list, where no later step gives text a meaning.
    pub fn items(&self, arrays: &Arrays, is_exact: bool) -> Result<Values, String> {
        let value = |text: &str| match self.decoded_as {
            ArrowDataType::Utf8View => (!text.is_empty()).then(|| text.into()),
            _ => text.trim_end_matches(" s").parse::<f64>().ok().map(Value::from),
        };
        Ok(match self.values(arrays, is_exact)? {
            RawValues::Typed(values) => values,
            RawValues::Text(texts) => Values::Mixed(texts.iter().map(value).collect()),
        })
    }
}

pub(super) fn of_type<T: 'static>(arrays: &Arrays) -> impl Iterator<Item = &T> + Clone {
    arrays.iter().filter_map(|array| array.as_any().downcast_ref())
}

fn items<T: NativeType>(arrays: &Arrays) -> impl Iterator<Item = Option<T>> + Clone {
    of_type::<PrimitiveArray<T>>(arrays).flat_map(|array| {
        let is_valid = |row: usize| array.validity().is_none_or(|valid| valid.get_bit(row));
        array.values().iter().enumerate().map(move |(row, value)| is_valid(row).then_some(*value))
    })
}

fn binaries(arrays: &Arrays) -> impl Iterator<Item = Option<&[u8]>> {
    of_type::<FixedSizeBinaryArray>(arrays).flat_map(FixedSizeBinaryArray::iter)
}

fn numbers(values: impl Iterator<Item = Option<f64>>) -> RawValues {
    RawValues::Typed(Values::Numbers(values.map(|value| value.unwrap_or(f64::NAN)).collect()))
}

fn decimals(values: impl Iterator<Item = Option<i128>> + Clone, scale: usize) -> RawValues {
    // Large seeds stay exact as text.
    if scale == 0 && values.clone().flatten().any(|n| (n as f64).abs() >= MAX_EXACT_INTEGER) {
        return RawValues::Text(
            values.map(|n| n.map(|n| n.to_string()).unwrap_or_default()).collect(),
        );
    }
    numbers(values.map(|value| Some(scaled(value?, scale))))
}

/// As text with a unit, so that a column called `time_ms` gets milliseconds like any other.
fn times(seconds: impl Iterator<Item = Option<f64>>) -> RawValues {
    RawValues::Text(
        seconds.map(|time| time.map(|s| format!("{s:e} s")).unwrap_or_default()).collect(),
    )
}

/// Through its text, 1234 with two places is the nearest number to 12.34.
fn scaled(integer: i128, places: usize) -> f64 {
    match places {
        0 => integer as f64,
        _ => format!("{integer}e-{places}").parse().unwrap_or(f64::NAN),
    }
}

/// A two's complement integer of any width.
fn big_endian(bytes: &[u8]) -> Result<i128, &'static str> {
    let sign = -i128::from(bytes.first().is_some_and(|first| *first >= 0x80));
    (bytes.iter().try_fold(sign, |sum, &byte| sum.checked_mul(256)?.checked_add(byte.into())))
        .ok_or("a decimal has more than 38 digits; save the column as floats")
}

fn interval(bytes: &[u8]) -> Result<f64, &'static str> {
    match bytes.as_chunks().0.iter().map(|part| u32::from_le_bytes(*part)).collect::<Vec<_>>()[..] {
        [0, days, millis] => Ok(scaled(i128::from(days) * 86_400_000 + i128::from(millis), 3)),
        _ => Err("an interval counts months, which have no fixed length; save it in seconds"),
    }
}

/// An IEEE 754 half, as the shortest decimal that rounds to it: a stored 0.1 stays 0.1.
fn half(bytes: &[u8]) -> f64 {
    let bits = u16::from_le_bytes([bytes[0], bytes[1]]);
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let spacing = 2_f64.powi(exponent.max(1) - 25);
    let size = match exponent {
        0 => fraction * spacing,
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * spacing,
    };
    // Below a power of two the spacing is halved.
    let tolerance = spacing / if fraction == 0.0 { 4.0 } else { 2.0 };
    let mut rounded = (0..=8).filter_map(|places| format!("{size:.places$}").parse::<f64>().ok());
    let shortest = rounded.find(|near| (near - size).abs() < tolerance).unwrap_or(size);
    if bits >> 15 == 1 { -shortest } else { shortest }
}
