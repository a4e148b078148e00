//! What to do next.

use indexmap::IndexSet;
use sweepgate_core::text::{count, shell_quote};
use sweepgate_gates::{MOST_ADVISED, Outcome, Verdict};
use sweepgate_spec::{Expr, RunSource, Side, Summary};
use sweepgate_stats::{Basis, FEWEST_FOR_A_MEAN};

use super::{Narrative, cell_names, names};
use crate::report::{CellReport, FlagKind, GateReport};
use crate::sweep::Analysed;

impl Narrative<'_> {
    pub fn advice(&self) -> Vec<String> {
        let steps = [
            self.mend(),
            self.mend_earlier(),
            self.check_seed(),
            self.declare_situations(),
            self.loosen_groups().filter(|_| !self.sweep.out_of_time),
            self.enlarge(),
            self.play_on(),
            self.bound_means(),
            self.raise_cap(),
            self.search(),
            self.confirm(),
            self.add_gates(),
        ];
        steps.into_iter().flatten().collect()
    }

    fn is_played(&self) -> bool {
        !matches!(self.sweep.plan.player, RunSource::Data(_))
    }

    fn mend(&self) -> Option<String> {
        let own = self.cells_where(|cell| !self.is_earlier(cell));
        let any = |holds: fn(&CellReport) -> bool| own.iter().any(|cell| holds(&cell.report));
        let lacks_values =
            |cell: &CellReport| cell.flags.iter().any(|flag| flag.kind == FlagKind::MissingValues);
        if !any(|cell| cell.pooled.failed > 0 || cell.missing > 0) && !any(lacks_values) {
            return None;
        }
        let advice = match self.outcome {
            Outcome::Incomplete if !self.is_played() => {
                "Complete the table, or allow a share of failed runs with `max_failed`."
            }
            Outcome::Incomplete if any(|cell| cell.pooled.failed > 0) => {
                "Replay a failed run and mend its cause, then run again. Failures stay on record until \
                 the game changes, or you pass `--fresh`; a timeout is tried again under a longer one."
            }
            Outcome::Incomplete if any(|cell| cell.missing > 0) => {
                "Run the sweep again to play what is missing."
            }
            Outcome::Incomplete => {
                "Have the game report each gated metric in every run, or gate a condition that \
                 covers its absence."
            }
            _ => return None,
        };
        Some(advice.to_owned())
    }

    /// Running this spec again plays nothing for an arm with `results`.
    fn mend_earlier(&self) -> Option<String> {
        let has_gaps = |cell: &CellReport| {
            let gaps = [FlagKind::FailedRuns, FlagKind::MissingValues];
            cell.missing > 0 || cell.flags.iter().any(|flag| gaps.contains(&flag.kind))
        };
        let cells = self.cells_where(|cell| self.is_earlier(cell) && has_gaps(&cell.report));
        (self.outcome == Outcome::Incomplete && !cells.is_empty()).then(|| {
            format!(
                "The runs of {} come from earlier results: sweep that build again on all of these seeds, or use only seeds that it finished.",
                cell_names(&cells)
            )
        })
    }

    fn is_earlier(&self, cell: &Analysed) -> bool {
        self.sweep.plan.cells[cell.id].earlier.is_some()
    }

    fn check_seed(&self) -> Option<String> {
        let is_command = matches!(self.sweep.plan.player, RunSource::Command(_));
        let on_one_game = self.cells.iter().flat_map(|c| &c.judged.gates).any(|g| g.on_one_game);
        let check = "Run `sweepgate check` on the spec, to see whether the game uses its seed.";
        let declare = "If the game has no chance in it, declare `deterministic: true`.";
        let is_constant = !self.flagged(&[FlagKind::Constant]).is_empty();
        let steps = [(is_command && is_constant).then_some(check), on_one_game.then_some(declare)];
        Some(steps.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|s| !s.is_empty())
    }

    fn bound_means(&self) -> Option<String> {
        let cells = self.cells_where(|cell| cell.stands_in_the_way());
        let mut gates = cells.iter().flat_map(|cell| &cell.judged.gates);
        let thin = gates.find(|gate| {
            gate.verdict == Verdict::Inconclusive
                && gate.limits.iter().any(|limit| limit.basis == Basis::TooThin)
        })?;
        let stat = self.sweep.plan.gates[thin.gate].check.stat()?;
        let range = match (&stat.summary, &stat.of) {
            (Summary::Mean, Expr::Name(name)) => format!(
                "declare what it can be, as in `metrics: {{{name}: {{range: [LOW, HIGH]}}}}`, "
            ),
            _ => String::new(),
        };
        Some(format!("To settle `{stat}`, {range}play more seeds, or gate a median or a rate."))
    }

    /// For a gate on groups that more seeds would hardly settle.
    fn loosen_groups(&self) -> Option<String> {
        let plan = self.sweep.plan;
        let cells = self.cells_where(|cell| cell.stands_in_the_way());
        let mut open = cells
            .iter()
            .flat_map(|cell| &cell.judged.gates)
            .filter(|g| g.verdict == Verdict::Inconclusive);
        open.find_map(|judged| {
            let (gate, worst) = (&plan.gates[judged.gate], judged.groups.as_ref()?.worst_first().next()?);
            let (grouping, title) = (&plan.grouped[gate.grouped?].grouping, plan.gate_title(judged.gate));
            match gate.check.bounds() {
                [bound] if gate.check.is_trend() && bound.target.shift == 0.0 && bound.relative_slack == 0.0 => {
                    let way = if bound.side == Side::Above { "falls" } else { "rises" };
                    Some(format!("A flat stretch leaves `{title}` open. If flat is fine, write `never {way} by` a size."))
                }
                _ if worst.rows < FEWEST_FOR_A_MEAN && grouping.min_runs == 0 && !grouping.by.is_empty() => {
                    Some(format!("Groups of a few runs leave `{title}` open. To leave them out, add `min_runs: 30`."))
                }
                _ => None,
            }
        })
    }

    /// The most that one of the gates in the way needs, in the best candidate that can still pass.
    fn seeds_needed(
        &self,
        of_gate: impl Fn(&CellReport, &GateReport) -> Option<u64>,
    ) -> Option<u64> {
        let open = self.open_cells();
        let candidate = |cell: &Analysed| self.sweep.plan.cells[cell.id].candidate;
        let is_needed = |cell: &&&Analysed| {
            self.sweep.plan.accept.any.is_empty() || candidate(cell) == candidate(open[0])
        };
        let of_cell = |cell: &&Analysed| {
            let gates = cell.report.gates.iter().filter(|gate| gate.stands_in_the_way);
            gates.filter_map(|gate| of_gate(&cell.report, gate)).max()
        };
        let needed = open.iter().filter(is_needed).filter_map(of_cell).max();
        needed.filter(|_| self.outcome == Outcome::Inconclusive)
    }

    /// Topping blocks up until a gate passes would triple false passes, hence fresh ones.
    fn enlarge(&self) -> Option<String> {
        let plan = self.sweep.plan;
        let size = self.seeds_needed(|_, gate| gate.advised_seeds)?;
        let blocks = plan.blocks.iter().filter_map(|block| block.declared());
        let unused = blocks
            .map(|seeds| seeds.last())
            .max()
            .and_then(|last| last.checked_add(1)?.checked_next_multiple_of(1000));
        let fresh = match unused.filter(|_| self.is_played()) {
            Some(from) => format!(
                "Replace the blocks with fresh ones of about {size} seeds each, from {from} on"
            ),
            None => format!("Collect a fresh sample of about {size} runs a block"),
        };
        let more = self.seeds_needed(|_, gate| gate.more_seeds);
        let other = match more.filter(|&more| more < MOST_ADVISED && !plan.require_margin) {
            Some(more) if self.is_played() => format!(
                " Or run with `--until-decided`, which keeps these runs and plays about {} where \
                 they are needed.",
                count(more as usize, "more seed")
            ),
            _ => String::new(),
        };
        Some(format!(
            "{fresh}.{other} Do not top these up until they pass: that multiplies false passes."
        ))
    }

    fn play_on(&self) -> Option<String> {
        let most = self.sweep.plan.until_decided()?.max_seeds;
        if self.sweep.out_of_time && self.outcome != Outcome::Incomplete {
            return Some(
                "The budget ended play. Run the same command again to go on from these runs."
                    .into(),
            );
        }
        let in_all =
            self.seeds_needed(|cell, gate| Some(cell.pooled.runs as u64 + gate.more_seeds?))?;
        Some(match in_all {
            MOST_ADVISED.. => "What is open lies about on its limit, and more seeds will hardly \
                               settle it. Change a knob, or decide whether that limit matters."
                .to_owned(),
            _ if !self.is_played() => {
                format!("Add runs, to about {in_all} a cell, and judge them again.")
            }
            _ if in_all <= most => return None,
            _ => format!(
                "Run again with `--max-seeds {}` to go on from these runs.",
                in_all.next_multiple_of(100)
            ),
        })
    }

    fn raise_cap(&self) -> Option<String> {
        let is_open = |gate: &sweepgate_gates::GateVerdict| {
            gate.verdict == Verdict::Inconclusive && gate.limits.iter().any(|limit| limit.censored)
        };
        let cells = self
            .cells_where(|cell| cell.stands_in_the_way() && cell.judged.gates.iter().any(is_open));
        let advice = format!(
            "Raise the cap to settle {}, or gate the capped quantity itself, as in \
             `mean(least(x, CAP))`.",
            cell_names(&cells)
        );
        (!cells.is_empty()).then_some(advice)
    }

    fn search(&self) -> Option<String> {
        if self.outcome != Outcome::Rejected {
            return None;
        }
        let is_everyone = self.sweep.plan.accept.all.len() == self.sweep.plan.cells.len();
        let failed_gates = self
            .cells
            .iter()
            .flat_map(|cell| &cell.judged.gates)
            .filter(|gate| gate.verdict == Verdict::Fail);
        let misses_a_bound =
            failed_gates.map(|gate| gate.identity.is_none()).reduce(|a, b| a || b)?;
        Some(match misses_a_bound {
            true if let Some(advice) = self.choose().filter(|_| is_everyone) => advice,
            _ if !self.is_played() => return None,
            true if let Some(advice) = self.follow_the_curve().or(self.mend_items()) => advice,
            false => "Replay a differing seed in both cells to see where they part.".to_owned(),
            true => "Change the knobs and run again, or let `sweepgate tune` search for a \
                     setting that passes."
                .to_owned(),
        })
    }

    fn follow_the_curve(&self) -> Option<String> {
        let plan = self.sweep.plan;
        let failed = self
            .cells
            .iter()
            .flat_map(|cell| &cell.judged.gates)
            .filter(|g| g.verdict == Verdict::Fail);
        let mut names = failed
            .flat_map(|gate| plan.gates[gate.gate].check.named_targets())
            .flat_map(|at| plan.targets[at].names());
        let knob = names.find(|name| self.sweep.catalog.varied.contains_key(*name))?;
        Some(format!(
            "To find the value of a knob that puts each `{knob}` on its target, run `sweepgate solve` on \
             this spec with `--each {} --knob KNOB --between LOW HIGH`.",
            shell_quote(knob)
        ))
    }

    fn mend_items(&self) -> Option<String> {
        let items = self.item_tables.iter().flat_map(|(_, table)| &table.items);
        let confirmed: IndexSet<String> = items
            .filter(|item| item.confirmed == Some(true))
            .map(|item| item.item.to_string())
            .collect();
        (!confirmed.is_empty()).then(|| {
            format!(
                "Change {} first, since a ban shows what each does, and run again.",
                names(confirmed.iter().map(String::as_str))
            )
        })
    }

    fn confirm(&self) -> Option<String> {
        if self.outcome != Outcome::Accepted {
            return None;
        }
        let winners = self.winners();
        let candidate = |id: usize| self.sweep.plan.cells[id].candidate;
        let counts = |id| {
            self.sweep.plan.accept.all.contains(&id)
                || winners.first().is_some_and(|best| candidate(best.id) == candidate(id))
        };
        let mut shaky =
            self.flagged(&[FlagKind::MayBeLuck, FlagKind::SingleBlock, FlagKind::BlocksDisagree]);
        shaky.retain(|cell| counts(cell.id) && cell.judged.verdict == Some(Verdict::Pass));
        match shaky.is_empty() {
            true => self.is_played().then(|| {
                "Playtest what passed: a bot ranks settings, but does not predict people."
                    .to_owned()
            }),
            false => Some(format!(
                "Confirm {} on a block of fresh seeds before you rely on the pass.",
                self.candidate_names(&shaky)
            )),
        }
    }

    fn add_gates(&self) -> Option<String> {
        let entry =
            self.sweep.catalog.stats.first().filter(|_| self.outcome == Outcome::Ungated)?;
        Some(format!("To get verdicts, add `gates`, such as `{} >= ...`.", entry.info.text))
    }
}
