//! Each gate, block by block, for the cells that decide.

use std::cmp::Reverse;

use indexmap::IndexSet;
use sweepgate_analysis::report::{CellReport, Decides, GateInfo, GateReport};
use sweepgate_core::text::{count, grouped};

use super::builder::{Sections, left_out};
use crate::document::{Section, Table, Text, Tone};
use crate::format;
use crate::sweep::select::stat;

/// More blocks than this share one column, without their intervals.
const MOST_BLOCK_COLUMNS: usize = 2;

type JudgedCell<'a> = (&'a CellReport, &'a GateReport);

impl Sections<'_> {
    pub fn gates(&self) -> Section {
        let report = self.report;
        let mut by_gate: Vec<Vec<JudgedCell>> = vec![Vec::new(); report.gates.len()];
        for cell in self.ranked() {
            let of_cell = cell.gates.iter().filter(|gate| gate.scope.is_none());
            of_cell.for_each(|gate| by_gate[gate.gate].push((cell, gate)));
        }
        by_gate.retain(|judged| !judged.is_empty());
        let gates = by_gate.len();
        if gates > self.most_rows() {
            by_gate.sort_by_key(|judged| !judged.iter().any(|(_, gate)| gate.stands_in_the_way));
            by_gate.truncate(self.most_rows());
        }

        let blocks: Vec<String> = match report.blocks.len() {
            _ if report.until_decided.is_some() => vec!["runs".to_owned(), "all blocks".to_owned()],
            ..=MOST_BLOCK_COLUMNS => {
                report.blocks.iter().map(|b| format!("block {}", b.name)).collect()
            }
            _ => vec!["each block".to_owned(), "pooled".to_owned()],
        };
        let mut table =
            Table::new(["cell".to_owned()].into_iter().chain(blocks).chain(["verdict".to_owned()]));
        let each = (self.most_rows() / gates.max(2)).max(2);
        for judged in &mut by_gate {
            self.add_gate(&mut table, judged, each);
        }
        let mut section = Section::new("Gates");
        section.table(table).note(left_out(by_gate.len(), gates, "gate"));
        let gated: IndexSet<&str> =
            report.gates.iter().filter_map(|gate| gate.stat.as_deref()).collect();
        for stat in gated {
            self.cite_chart(&mut section, &["curve", stat]);
            self.cite_chart(&mut section, &["estimates", stat]);
        }
        self.add_breakdowns(&mut section, true);
        for note in &report.notes {
            section.note(note);
        }
        section
    }

    fn add_gate(&self, table: &mut Table, judged: &mut Vec<JudgedCell>, most: usize) {
        let info = &self.report.gates[judged[0].1.gate];
        let (total, passing) =
            (judged.len(), judged.iter().filter(|j| j.1.verdict.passes()).count());
        if judged.iter().any(|(cell, _)| cell.decides.is_some()) {
            judged.retain(|(cell, _)| cell.decides.is_some());
        }
        // What matters is the weakest of the cells that must all pass, and the best of the others.
        // Candidates keep their order, so that every gate shows the same ones.
        if judged.iter().all(|(cell, _)| cell.decides == Some(Decides::All)) {
            judged.sort_by(|a, b| a.1.room.total_cmp(&b.1.room));
        }
        judged.sort_by_key(|(cell, gate)| {
            Reverse(match cell.decides {
                Some(Decides::All) => (gate.stands_in_the_way, Some(Reverse(gate.verdict)), None),
                Some(Decides::Any) => {
                    (cell.gates.iter().any(|gate| gate.stands_in_the_way), None, None)
                }
                None => (false, None, Some(gate.verdict)),
            })
        });
        judged.truncate(most);

        let name = format::gate_prefix(info.name.as_deref());
        let tally = match total > judged.len() {
            true => format!(" ({} of {} pass)", grouped(passing), count(total, "cell")),
            false => String::new(),
        };
        let level = if judged[0].1.is_band() { ", by 90% intervals" } else { "" };
        table.caption(format!("{name}`{}`{level}{tally}", info.check));
        for (index, &(cell, gate)) in judged.iter().enumerate() {
            let name = Text::name(&cell.name);
            let verdict = Text::verdict(gate.verdict);
            table.row([name].into_iter().chain(self.by_block(info, cell, gate)).chain([verdict]));
            // The row alone does not show what another arm makes the limit, or what a pass assumes.
            if (gate.stands_in_the_way && index < self.most_examples())
                || ((gate.is_against_arm || gate.is_conditional) && index == 0)
            {
                table.remark(&gate.detail);
            }
        }
    }

    fn by_block(&self, info: &GateInfo, cell: &CellReport, gate: &GateReport) -> Vec<Text> {
        let stat = info.stat.as_ref().and_then(|text| stat(self.report, text));
        if self.report.until_decided.is_some() {
            let pooled = stat.map(|stat| Text::estimate(gate.pooled, stat.is_rate));
            return vec![grouped(cell.pooled.runs).into(), pooled.unwrap_or_default()];
        }
        let of_block = |name: &String| {
            let meets = gate.blocks.get(name);
            let entry = match (stat, meets) {
                (Some(stat), _) => Text::estimate(gate.estimates.get(name).copied(), stat.is_rate),
                (None, Some(&meets)) => Text::from(if meets { "identical" } else { "differs" }),
                _ => Text::new(format::NONE, Tone::Quiet),
            };
            match meets {
                Some(false) => entry.reworded(|value| format!("✗ {value}"), Tone::Bad),
                _ => entry,
            }
        };
        if self.report.blocks.len() <= MOST_BLOCK_COLUMNS {
            return self.report.blocks.iter().map(|block| of_block(&block.name)).collect();
        }
        let each: Vec<_> =
            cell.blocks.keys().map(|name| of_block(name).words().to_owned()).collect();
        let pooled = stat.map(|stat| Text::estimate(gate.pooled, stat.is_rate));
        vec![format::shortened(&each.join(", "), 200).into(), pooled.unwrap_or_default()]
    }
}
