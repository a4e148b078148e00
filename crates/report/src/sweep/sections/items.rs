//! Each list of items: pick rate and lift, the flagged items first.

use sweepgate_analysis::report::{ItemReport, ItemTableReport};
use sweepgate_core::text::percent;

use super::builder::{Sections, left_out};
use crate::document::{Section, Table, Text, Tone};
use crate::format;
use crate::sweep::select::item_tables;

impl Sections<'_> {
    pub fn items(&self) -> Section {
        let (mut section, mut shown) = (Section::new("Items"), 0);
        for found in item_tables(self.report, self.most_examples()) {
            let ItemTableReport { list, cell, outcome, has_offers, items, .. } = found;
            let mut table =
                Table::new(["item", "pick rate", "lift", "flags", "with it, against a ban"]);
            let place =
                if self.report.cells.len() > 1 { format!(" in `{cell}`") } else { String::new() };
            section.title(format!("`{list}`{place}, and their lift in `{outcome}`"));
            items
                .iter()
                .take(self.most_rows())
                .for_each(|item| table.row(entries(item, found.is_rate)));
            shown += items.len().min(self.most_rows());
            section.table(table).note(match has_offers {
                true => "Pick rate is takes for each offer. Lift compares the runs that took an item with \
                         those that were offered it as often and passed; only a ban shows cause.",
                false => "Pick rate is the share of runs. Lift compares with all other runs, and long runs \
                          take more of everything; give `offered` for a fair comparison.",
            });
            self.cite_chart(&mut section, &["items", list, cell]);
        }
        let total = self.report.item_tables.iter().map(|table| table.items.len()).sum();
        section.note(left_out(shown, total, "item"));
        section
    }
}

fn entries(item: &ItemReport, is_rate: bool) -> [Text; 5] {
    let lift =
        item.ci.map_or(format::NONE.to_owned(), |ci| format::difference(item.lift, ci, is_rate));
    let flags: Vec<&str> = item.flags.iter().map(|flag| flag.as_str()).collect();
    let ban = item.ban.as_ref().map(|ban| {
        let (word, tone) = if item.confirmed == Some(true) {
            ("confirmed", Tone::Bad)
        } else {
            ("not confirmed", Tone::Plain)
        };
        Text::new(word, tone).with_aside(&format::difference(ban.difference, ban.ci, is_rate))
    });
    [
        Text::name(item.item.to_string()),
        percent(item.pick_rate).into(),
        lift.into(),
        Text::new(flags.join(", "), Tone::Unsure),
        ban.unwrap_or_default(),
    ]
}
