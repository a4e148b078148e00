//! Each gate, block by block, for the cells that decide.

use std::cmp::Reverse;

use sweepgate_analysis::report::{CellReport, Decides, GateInfo, GateReport};

use sweepgate_core::text::{count, grouped};

use super::{Sections, left_out, stat};
use crate::format;
use crate::sweep::charts::Topic;
use crate::sweep::parts::{Field, Part, Section, Sheet, SheetRow, Tone};

/// More blocks than this share one column, without their intervals.
const MOST_BLOCK_COLUMNS: usize = 2;

type Judged<'a> = (&'a CellReport, &'a GateReport);

impl Sections<'_> {
    pub fn gates(&self) -> Section {
        let report = self.report;
        let mut by_gate: Vec<Vec<Judged>> = vec![Vec::new(); report.gates.len()];
        for cell in self.ranked() {
            cell.gates.iter().for_each(|gate| by_gate[gate.gate].push((cell, gate)));
        }
        by_gate.retain(|judged| !judged.is_empty());
        let gates = by_gate.len();
        if gates > self.room.rows {
            by_gate.sort_by_key(|judged| !judged.iter().any(|(_, gate)| gate.stands_in_the_way));
            by_gate.truncate(self.room.rows);
        }

        let blocks: Vec<String> = match report.blocks.len() {
            ..=MOST_BLOCK_COLUMNS => {
                report.blocks.iter().map(|b| format!("block {}", b.name)).collect()
            }
            _ => vec!["each block".to_owned(), "pooled".to_owned()],
        };
        let mut sheet =
            Sheet::new(["cell".to_owned()].into_iter().chain(blocks).chain(["verdict".to_owned()]));
        let each = (self.room.rows / gates.max(2)).max(2);
        for judged in &mut by_gate {
            self.add_gate(&mut sheet, judged, each);
        }
        let mut parts: Vec<_> = sheet.finish().into_iter().collect();
        parts.extend(left_out(by_gate.len(), gates, "gate"));
        let gated = report.gates.iter().filter_map(|gate| gate.stat.clone());
        let gated: indexmap::IndexSet<_> = gated.collect();
        parts.extend(gated.into_iter().map(|stat| Part::Charts(Topic::Estimates(Some(stat)))));
        Section { heading: "Gates", parts }
    }

    fn add_gate(&self, sheet: &mut Sheet, judged: &mut Vec<Judged>, most: usize) {
        let info = &self.report.gates[judged[0].1.gate];
        let (total, passing) =
            (judged.len(), judged.iter().filter(|j| j.1.verdict.passes()).count());
        if judged.iter().any(|(cell, _)| cell.decides.is_some()) {
            judged.retain(|(cell, _)| cell.decides.is_some());
        }
        // What matters is the weakest of the cells that must all pass, and the best of the others.
        // Candidates keep their order, so that every gate shows the same ones.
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
        sheet.rows.push(SheetRow::Caption(format!("{name}`{}`{tally}", info.check)));
        for (index, &(cell, gate)) in judged.iter().enumerate() {
            let name = Field::new(&cell.name, Tone::Name);
            let verdict = Field::verdict(Some(gate.verdict));
            sheet.row([name].into_iter().chain(self.by_block(info, cell, gate)).chain([verdict]));
            // The row alone does not show what another arm makes the limit.
            if (gate.stands_in_the_way && index < self.room.examples)
                || (gate.is_against_arm && index == 0)
            {
                sheet.rows.push(SheetRow::Remark(gate.detail.clone()));
            }
        }
    }

    fn by_block(&self, info: &GateInfo, cell: &CellReport, gate: &GateReport) -> Vec<Field> {
        let stat = info.stat.as_ref().and_then(|text| stat(self.report, text));
        let of_block = |name: &String| {
            let meets = gate.blocks.get(name);
            let field = match (stat, cell.blocks.get(name), meets) {
                (Some(stat), Some(block), _) => {
                    Field::estimate(block.stats.get(&stat.text), stat.is_rate)
                }
                (None, _, Some(&meets)) => {
                    Field::plain(if meets { "identical" } else { "differs" })
                }
                _ => Field::new(format::NONE, Tone::Quiet),
            };
            match meets {
                Some(false) => {
                    Field { text: format!("✗ {}", field.text), tone: Tone::Bad, ..field }
                }
                _ => field,
            }
        };
        if self.report.blocks.len() <= MOST_BLOCK_COLUMNS {
            return self.report.blocks.iter().map(|block| of_block(&block.name)).collect();
        }
        let each: Vec<_> = cell.blocks.keys().map(|name| of_block(name).text).collect();
        let pooled =
            stat.map(|stat| Field::estimate(cell.pooled.stats.get(&stat.text), stat.is_rate));
        vec![Field::plain(each.join(", ")), pooled.unwrap_or_default()]
    }
}
