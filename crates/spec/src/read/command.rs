//! The `command:` section.

use std::path::Path;

use super::reader::Reader;
use crate::command::CommandSpec;
use crate::keys::{Key, Shape, key};
use crate::yaml::Node;
use crate::{Cell, KnobSpace};

pub(crate) const KEYS: &[Key] = &[key("seeded", Shape::Bool, "False if the program takes no seed")];

/// Reads the section and its knob registry. `dir` is the spec's folder.
pub(super) fn read(
    reader: &mut Reader,
    node: &Node,
    _dir: &Path,
) -> Option<(CommandSpec, KnobSpace)> {
    let fields = reader.object(node, KEYS)?;
    let seeded = fields.get("seeded").and_then(|node| reader.boolean(node)).unwrap_or(true);
    Some((CommandSpec { seeded }, KnobSpace { open: true, ..KnobSpace::default() }))
}

/// Checks what needs the cells, such as that every knob they set reaches the program.
pub(super) fn check_cells(
    _reader: &mut Reader,
    _node: &Node,
    _command: &CommandSpec,
    _knobs: &KnobSpace,
    _cells: &[Cell],
) {
}
