//! TOML.

use toml_edit::{Document, Item, TableLike, Value};

use crate::label::Quoting;
use crate::outline::{Literal, NameRole, Outline, Parent, SyntaxError};

pub(super) fn read(text: &str) -> Result<Outline, SyntaxError> {
    let document = Document::parse(text).map_err(|error| {
        (error.span().unwrap_or_default().start, format!("it is not TOML: {}", error.message()))
    })?;
    let mut reader = TomlReader { text, outline: Outline::default() };
    reader.table(None, document.as_table());
    Ok(reader.outline)
}

/// The parser limits the depth.
struct TomlReader<'a> {
    text: &'a str,
    outline: Outline,
}

impl TomlReader<'_> {
    fn table(&mut self, parent: Parent, table: &dyn TableLike) {
        for (name, item) in table.iter() {
            let at = table.key(name).and_then(|key| key.span()).unwrap_or_default().start;
            let id = self.outline.add(parent, name, NameRole::Key, at);
            match item {
                Item::None => {}
                Item::Value(value) => self.value(id, value),
                Item::Table(table) => self.table(Some(id), table),
                Item::ArrayOfTables(tables) => {
                    for (index, table) in tables.iter().enumerate() {
                        let at = table.span().unwrap_or_default().start;
                        let item = self.outline.add(Some(id), index, NameRole::Index, at);
                        self.table(Some(item), table);
                    }
                }
            }
        }
    }

    fn value(&mut self, id: usize, value: &Value) {
        let span = value.span().unwrap_or_default();
        let text = &self.text[span.clone()];
        let literal = match value {
            Value::InlineTable(table) => return self.table(Some(id), table),
            Value::Array(items) => {
                for (index, value) in items.iter().enumerate() {
                    let item = self.outline.add(Some(id), index, NameRole::Index, span.start);
                    self.value(item, value);
                }
                return;
            }
            Value::String(label) => {
                let is_literal = text.starts_with('\'');
                let quoting =
                    if is_literal { Quoting::TomlLiteral } else { Quoting::Backslash('"') };
                Some(Literal::Label(label.value().clone(), quoting))
            }
            Value::Integer(_) | Value::Float(_) => Literal::number(text),
            Value::Boolean(_) => Literal::boolean(text),
            Value::Datetime(_) => None,
        };
        self.outline.set(id, span, literal.unwrap_or(Literal::Expression));
    }
}
