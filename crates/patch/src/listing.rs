//! The shortest address of each value, and the list of a file's numbers.

use std::collections::HashMap;

use crate::PatchFile;
use crate::address::spelt;
use crate::outline::{Literal, NameRole, Outline};

/// A number that `at` can name.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedNumber {
    pub at: String,
    pub value: f64,
    pub line: usize,
    /// A name for its knob, such as `boss_hp`. Several numbers may be given the same.
    pub name: String,
    /// It is written as an integer.
    pub is_whole: bool,
    /// It lies in a function or a call, so it is more often a counter than a setting.
    pub is_local: bool,
}

/// What Unity writes into every object.
const UNITY_KEYS: [&str; 4] =
    ["m_ObjectHideFlags", "m_EditorHideFlags", "m_Enabled", "serializedVersion"];

impl PatchFile {
    /// Every number that has an address of its own, in the file's order.
    pub fn numbers(&self) -> Result<Vec<ListedNumber>, String> {
        let outline = self.outline()?;
        let references = outline.names.iter().filter(|name| name.text == "fileID");
        let references: Vec<_> = references.filter_map(|name| name.parent).collect();
        let listed = |(id, at): (usize, Option<String>)| {
            let name = &outline.names[id];
            let Literal::Number(value, style) = &name.content else { return None };
            let is_reference = name.parent.is_some_and(|id| references.binary_search(&id).is_ok());
            (!is_reference && !UNITY_KEYS.contains(&name.text.as_str())).then_some(ListedNumber {
                at: at?,
                value: *value,
                line: self.line(name.span.start),
                name: knob_name(&outline, id),
                is_whole: style.is_whole(),
                is_local: outline.ancestry(Some(id)).any(|name| name.role == NameRole::Function),
            })
        };
        let mut numbers: Vec<_> =
            shortest_addresses(&outline).into_iter().enumerate().filter_map(listed).collect();
        numbers.sort_by_key(|number| number.line);
        Ok(numbers)
    }
}

/// By name. `None` for a scope, and for a value whose every address also fits another.
pub(crate) fn shortest_addresses(outline: &Outline) -> Vec<Option<String>> {
    let all: Vec<_> = (0..outline.names.len()).map(|id| addresses(outline, id)).collect();
    // How many values have this as their full address, and how many as a shorter one.
    let mut uses: HashMap<&str, [usize; 2]> = HashMap::new();
    for own in &all {
        for (index, address) in own.iter().enumerate() {
            uses.entry(address).or_default()[usize::from(index + 1 < own.len())] += 1;
        }
    }
    let shortest = |own: &Vec<String>| {
        let (full, shorter) = own.split_last()?;
        let unique = shorter.iter().find(|address| uses[address.as_str()] == [0, 1]);
        unique.or((uses[full.as_str()][0] == 1).then_some(full)).cloned()
    };
    all.iter().map(shortest).collect()
}

/// The addresses of a value, from the one without scopes to the full one.
pub(crate) fn addresses(outline: &Outline, id: usize) -> Vec<String> {
    let names: Vec<_> = outline.ancestry(Some(id)).collect();
    if names[0].role.is_scope() {
        return Vec::new();
    }
    let parts: Vec<_> = names.iter().rev().map(|name| spelt(&name.text)).collect();
    let scopes = names.iter().rev().take_while(|name| name.role.is_scope()).count();
    (0..=scopes).rev().map(|omitted| parts[omitted..].join(".")).collect()
}

/// The last two keys in snake case, and any positions among them.
fn knob_name(outline: &Outline, id: usize) -> String {
    let (mut words, mut keys) = (Vec::new(), 0);
    for name in outline.ancestry(Some(id)) {
        if keys == 2 || name.role.is_scope() {
            break;
        }
        keys += usize::from(name.role == NameRole::Key || name.alias.is_some());
        words.push(name.alias.as_ref().unwrap_or(&name.text).as_str());
    }
    words.reverse();
    let mut snake = String::new();
    let mut previous = ' ';
    for c in words.join(" ").chars() {
        let starts_word =
            !previous.is_alphanumeric() || (c.is_uppercase() && previous.is_lowercase());
        if c.is_alphanumeric() {
            snake.extend((starts_word && !snake.is_empty()).then_some('_'));
            snake.extend(c.to_lowercase());
        }
        previous = c;
    }
    if snake.starts_with(char::is_alphabetic) { snake } else { format!("n{snake}") }
}
