//! `versus:`.

use super::reader::SpecReader;
use super::scope::Scope;
use crate::versus::Versus;
use crate::yaml::Node;
use crate::{Expr, keys};

/// After a mistake it still returns a section, so that stats may use its names.
pub(super) fn read(reader: &mut SpecReader, node: &Node, scope: &Scope) -> Versus {
    let fields = reader.object(node, keys::VERSUS);
    let [sides, score] = ["sides", "score"].map(|key| reader.required(fields.as_ref()?, key));
    let sides = sides.and_then(|node| match reader.items(node) {
        [first, second] => {
            let sides =
                [first, second].map(|side| scope.read_name(reader, side).unwrap_or_default());
            if sides[0] == sides[1] && !sides[0].is_empty() {
                reader.error(&second.span, "the two sides need a name each");
            }
            Some(sides)
        }
        _ => reader.mismatch(node, "two knobs or metrics, such as `[p1, p2]`"),
    });
    let score = score.and_then(|node| scope.read_number(reader, node));
    Versus { sides: sides.unwrap_or_default(), score: score.unwrap_or(Expr::Constant(true.into())) }
}
