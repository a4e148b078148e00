//! `stop_early:` and `until_decided:`.

use super::reader::{Fields, SpecReader};
use crate::yaml::Content;
use crate::{Plan, Stopping, keys};

pub(super) fn read(reader: &mut SpecReader, top: &Fields, plan: &mut Plan) {
    if top.get("stop_early").and_then(|node| reader.boolean(node)) == Some(true) {
        plan.stopping = Stopping::Early;
    }
    let Some(entry) = top.entry("until_decided") else { return };
    plan.max_seeds = match &entry.value.content {
        Content::Map(_) => {
            let fields = reader.object(&entry.value, keys::UNTIL_DECIDED);
            fields.and_then(|fields| reader.whole(fields.get("max_seeds")?, 1))
        }
        _ if entry.value.plain().is_some_and(|text| text.parse::<f64>().is_ok()) => {
            reader.mismatch(&entry.value, "`true`, or a limit such as `{max_seeds: 2000}`")
        }
        _ if reader.boolean(&entry.value) == Some(true) => None,
        _ => return,
    };
    if let Err(why) = plan.set_stopping(plan.until_decided_with(plan.max_seeds, false)) {
        reader.error(&entry.key_span, why);
    }
}
