//! Parquet's lists and structs, named as in JSON: a list of plain values is one column, a struct's
//! members are `a.b`, and those of a list of structs `a.0.b`.
//!
//! Parquet stores each leaf of a nested column apart, so each is decoded alone.

use std::ops::Range;

use polars_arrow::array::{Array, ListArray, StructArray};
use polars_arrow::datatypes::{ArrowDataType, Field};
use sweepgate_core::{Value, Values};
use sweepgate_ingest::table::{RawColumn, RawValues, check_size};

use super::parquet_values::{ColumnType, of_type};

pub(super) struct Leaf<'a> {
    /// From the column down to the leaf.
    path: Vec<&'a Field>,
    /// Its type in Arrow's schema.
    pub noted: Option<&'a ArrowDataType>,
    /// False inside a map or a VARIANT, whose names are data and not part of the schema.
    pub is_readable: bool,
}

/// The leaves of a column, in the file's order.
pub(super) fn leaves<'a>(field: &'a Field, noted: Option<&'a ArrowDataType>) -> Vec<Leaf<'a>> {
    use ArrowDataType::{BinaryView, LargeList, Map, Struct};
    let (inner, is_readable) = match &field.dtype {
        LargeList(item) => (leaves(item, noted.and_then(ArrowDataType::inner_dtype)), true),
        Map(entry, _) => (leaves(entry, None), false),
        Struct(members) => {
            let noted = |at: usize| match noted? {
                Struct(members) => Some(&members.get(at)?.dtype),
                _ => None,
            };
            let inner =
                members.iter().enumerate().flat_map(|(at, member)| leaves(member, noted(at)));
            (
                inner.collect(),
                !members.iter().any(|m| m.name == "metadata" && m.dtype == BinaryView),
            )
        }
        _ => return vec![Leaf { path: vec![field], noted, is_readable: true }],
    };
    let within = |leaf: Leaf<'a>| Leaf {
        path: [&[field], &leaf.path[..]].concat(),
        is_readable: is_readable && leaf.is_readable && !is_map(field),
        ..leaf
    };
    inner.into_iter().map(within).collect()
}

/// Polars gives a map as a list of entries.
fn is_map(field: &Field) -> bool {
    matches!(&field.dtype, ArrowDataType::LargeList(item) if item.name == "key_value")
}

impl Leaf<'_> {
    pub fn stored(&self) -> &ArrowDataType {
        &self.path[self.path.len() - 1].dtype
    }

    /// The column without its other leaves.
    pub fn field(&self, column_type: &ColumnType) -> Field {
        let of_type =
            |field: &Field, dtype| Field::new(field.name.clone(), dtype, field.is_nullable);
        let mut fields = self.path.iter().rev();
        let leaf = of_type(fields.next().unwrap_or(&self.path[0]), column_type.decoded_as.clone());
        fields.fold(leaf, |inner, outer| match outer.dtype {
            ArrowDataType::Struct(_) => of_type(outer, ArrowDataType::Struct(vec![inner])),
            _ => of_type(outer, ArrowDataType::LargeList(inner.into())),
        })
    }

    /// `None` if a list of structs would make more columns than a table may have.
    pub fn columns(
        &self,
        arrays: Vec<Box<dyn Array>>,
        column_type: &ColumnType,
        is_exact: bool,
    ) -> Result<Option<Vec<RawColumn>>, String> {
        let columns = below(&self.path, arrays, column_type, is_exact, false)?;
        let name = &self.path[0].name;
        let named = |c: RawColumn| RawColumn { name: format!("{name}{}", c.name), ..c };
        Ok(columns.map(|columns| columns.into_iter().map(named).collect()))
    }
}

/// The columns of `arrays`, which hold `path[0]`, each named by what follows that field's name.
fn below(
    path: &[&Field],
    arrays: Vec<Box<dyn Array>>,
    column_type: &ColumnType,
    is_exact: bool,
    is_in_list: bool,
) -> Result<Option<Vec<RawColumn>>, String> {
    let single = |cells| Ok(Some(vec![RawColumn { name: String::new(), cells }]));
    let Some(inner) = path.get(1) else {
        return single(match is_in_list {
            true => RawValues::Typed(column_type.items(&arrays, is_exact)?),
            false => column_type.values(&arrays, is_exact)?,
        });
    };
    if let ArrowDataType::Struct(_) = path[0].dtype {
        let members = of_type::<StructArray>(&arrays).map(|array| array.values()[0].clone());
        let mut columns = below(&path[1..], members.collect(), column_type, is_exact, is_in_list)?;
        columns.iter_mut().flatten().for_each(|c| c.name = format!(".{}{}", inner.name, c.name));
        return Ok(columns);
    }
    let (mut rows, mut items, mut start) = (Vec::new(), Vec::new(), 0);
    for lists in of_type::<ListArray<i64>>(&arrays) {
        rows.extend((0..lists.len()).map(|row| {
            let (from, to) = lists.offsets().start_end(row);
            lists.is_valid(row).then_some(start + from..start + to)
        }));
        start += lists.values().len();
        items.push(lists.values().clone());
    }
    let columns = below(&path[1..], items, column_type, is_exact, true)?;
    Ok(columns.and_then(|columns| by_row(&columns, &rows)))
}

/// Columns with a value for each item, as columns with one for each list. `lists` holds their items.
fn by_row(columns: &[RawColumn], lists: &[Option<Range<usize>>]) -> Option<Vec<RawColumn>> {
    let typed = |column: &RawColumn, item| match &column.cells {
        RawValues::Typed(values) => values.get(item),
        RawValues::Text(_) => None,
    };
    let column = |name, value: &dyn Fn(Range<usize>) -> Option<Value>| {
        let mut values = Values::Numbers(Vec::new());
        lists.iter().for_each(|list| values.push(list.clone().and_then(value)));
        RawColumn { name, cells: RawValues::Typed(values) }
    };
    if let [only] = columns
        && only.name.is_empty()
    {
        let item = |item| typed(only, item).unwrap_or(f64::NAN.into());
        return Some(vec![column(String::new(), &|list| Some(list.map(item).collect()))]);
    }
    let longest = lists.iter().flatten().map(Range::len).max().unwrap_or(0);
    check_size(lists.len(), longest * columns.len()).ok()?;
    let places = (0..longest).flat_map(|at| columns.iter().map(move |member| (at, member)));
    let spread = |(at, member): (usize, &RawColumn)| {
        column(format!(".{at}{}", member.name), &|mut list| typed(member, list.nth(at)?))
    };
    Some(places.map(spread).collect())
}
