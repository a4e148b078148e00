//! `seeds:`.

use sweepgate_core::MAX_EXACT_INTEGER;
use sweepgate_core::text::count;

use super::player::GameSection;
use super::reader::{Fields, SpecReader};
use crate::yaml::{Content, Entry};
use crate::{Block, BlockSeeds, RunSource, Seeds, keys, limits};

const EXAMPLE: &str = "such as `seeds: {A: {from: 0, count: 40}, B: {from: 40, count: 40}}`";

pub(super) fn read(reader: &mut SpecReader, top: &Fields, game: &GameSection) -> Vec<Block> {
    let Some(section) = top.entry("seeds") else {
        if !game.is_data && !top.is_misspelt("seeds") {
            reader
                .error(&top.span, "the spec has no `seeds`")
                .help(format!("add blocks, {EXAMPLE}"));
        }
        let found = game.data.iter().flat_map(|data| data.blocks.clone());
        let block =
            |(name, seeds)| Block { name, seeds: BlockSeeds::Found(seeds), finalists_only: false };
        return found.map(block).collect();
    };
    let entries = match &section.value.content {
        Content::Map(entries) if entries.iter().any(|e| e.value.plain().is_none()) => &entries[..],
        _ => {
            reader.error(&section.value.span, "`seeds` takes named blocks").help(EXAMPLE);
            return Vec::new();
        }
    };
    if entries.len() > limits::BLOCKS {
        reader.error(
            &section.key_span,
            format!("a spec may have {}", count(limits::BLOCKS, "block")),
        );
        return Vec::new();
    }
    let (mut blocks, mut total) = (Vec::<Block>::new(), 0_u64);
    for (index, entry) in entries.iter().enumerate() {
        let Some((seeds, finalists_only)) = block(reader, entry, index == 0) else { continue };
        total = total.saturating_add(seeds.count);
        // A sweep past the limit is refused anyway, and searching it for overlaps would be slow.
        let mut earlier = blocks.iter().filter(|_| total <= limits::RUNS);
        let shared = earlier.find_map(|other| Some((other, other.declared()?.overlap(seeds)?)));
        if let Some((other, seed)) = shared {
            let free = blocks.iter().filter_map(|b| b.declared()?.last().checked_add(1)).max();
            let message =
                format!("blocks `{}` and `{}` overlap at seed {seed}", other.name, entry.key);
            reader.error(&entry.key_span, message).help = free
                .map(|free| format!("a block confirms nothing on used seeds; start it at {free}"));
        }
        if seeds.last() > MAX_EXACT_INTEGER as u64
            && !matches!(game.player, Some(RunSource::Data(_)))
        {
            (reader
                .warning(&entry.key_span, format!("block `{}` has seeds above 2^53", entry.key)))
            .help(
                "JSON may round them, so that neighbouring seeds become one; prefer smaller seeds",
            );
        }
        let name = entry.key.to_string();
        blocks.push(Block { name, seeds: BlockSeeds::Declared(seeds), finalists_only });
    }
    blocks
}

fn block(reader: &mut SpecReader, entry: &Entry, is_first: bool) -> Option<(Seeds, bool)> {
    let fields = reader.object(&entry.value, keys::BLOCK)?;
    let from = reader.required(&fields, "from").and_then(|node| reader.whole(node, 0));
    let count = reader.required(&fields, "count").and_then(|node| reader.whole(node, 1));
    let step = fields.get("step").map_or(Some(1), |node| reader.whole(node, 1));
    let run =
        fields.get("run").filter(|node| reader.choice(node, &["all", "finalists"]) == Some(1));
    if let Some(node) = run.filter(|_| is_first) {
        (reader.error(&node.span, "the first block cannot be for finalists"))
            .help("finalists are chosen on earlier blocks");
    }
    let seeds = Seeds { from: from?, count: count?, step: step? };
    if (seeds.count - 1)
        .checked_mul(seeds.step)
        .and_then(|span| span.checked_add(seeds.from))
        .is_none()
    {
        reader.error(&entry.value.span, format!("block `{}` runs past seed 2^64 - 1", entry.key));
        return None;
    }
    Some((seeds, run.is_some()))
}
