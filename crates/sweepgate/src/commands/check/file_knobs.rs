//! Proves that each knob in a file reaches the game, or says that no effect could be seen.

use sweepgate_core::text::{count, list};
use sweepgate_core::{KnobInfo, KnobKind, KnobValues, RunTable, Value};
use sweepgate_spec::command::CommandSpec;

use super::probe::{EarlyEnd, Probe, Status};

/// Runs on each side of an unseeded comparison. By chance alone, all of one side lie above all of
/// the other once in 6,435 times.
const UNSEEDED_RUNS: u64 = 8;

/// A value to try, and the setting to try it in.
struct KnobTrial {
    base: KnobValues,
    value: Value,
    /// A cell has the value, so the sweep would fail where this does.
    is_swept: bool,
}

impl Probe<'_> {
    pub(super) fn check_file_knobs(&mut self) -> Result<(), EarlyEnd> {
        let Some(command) = self.command() else { return Ok(()) };
        for (name, file, site) in command.patches.knobs() {
            let place = format!("{}:{}", file.name(), site.line());
            let (status, detail) = self.check_file_knob(command, name, file.name())?;
            self.found("knob", status, format!("`{name}` ({place}){detail}"));
        }
        Ok(())
    }

    fn check_file_knob(
        &mut self,
        command: &CommandSpec,
        name: &str,
        file: &str,
    ) -> Result<(Status, String), EarlyEnd> {
        let (Some(own), Some(info)) =
            (self.plan.knobs_of(self.cell).remove(name), self.plan.knobs.get(name))
        else {
            return Ok((Status::Skipped, " has no value.".to_owned()));
        };
        let (mut tried, mut failure) = (Vec::new(), None);
        for KnobTrial { base, value, is_swept } in self.trials_of(info, &own) {
            let mut changed = base.clone();
            changed.insert(name.to_owned(), value.clone());
            let bytes = |setting| command.patches.render(setting, None).ok();
            if bytes(&changed).is_none_or(|new| Some(new) == bytes(&base)) {
                continue;
            }
            match self.effect(&base, &changed, &format!(" with `{name}` {value}")) {
                Ok(metrics) if metrics.is_empty() => tried.push(value.to_string()),
                Ok(metrics) => {
                    let idle = match tried.is_empty() {
                        true => String::new(),
                        false => format!(" No effect was seen at {}.", tried.join(" or ")),
                    };
                    let effect = format!("{own} to {value} changes {}", list(metrics));
                    return Ok((Status::Ok, format!(" reaches the game: {effect}.{idle}")));
                }
                Err(EarlyEnd::RunFailed(why)) if !is_swept => failure = Some(why),
                Err(stop) => return Err(stop),
            }
        }
        tried.dedup();
        let seen = match (tried.is_empty(), self.plan.is_seeded()) {
            (true, _) if failure.is_none() => {
                let advice = " was not tried, since the spec gives it no second value.";
                return Ok((Status::Skipped, advice.to_owned()));
            }
            (true, _) => "no other value could be played".to_owned(),
            (false, true) => {
                let seeds = count(2 * self.few as usize, "seed");
                format!("{own} to {} changed nothing on {seeds}", tried.join(" or "))
            }
            (false, false) => format!(
                "{own} to {} changed nothing that {UNSEEDED_RUNS} unseeded runs can show",
                tried.join(" or ")
            ),
        };
        let cause = failure.unwrap_or_else(|| likely_cause(command, file).to_owned());
        Ok((Status::Warning, format!(" showed no effect: {seen}. {cause}")))
    }

    /// The spec's own value comes first, in the last cell that has another, since a knob may matter
    /// only beside that cell's others. Zero is avoided, as it makes many games endless.
    fn trials_of(&self, info: &KnobInfo, own: &Value) -> Vec<KnobTrial> {
        let plan = self.plan;
        let swept = plan.cells.iter().rev().filter(|cell| plan.is_played(cell)).find_map(|cell| {
            let value = plan.knobs_of(cell).remove(&info.name).filter(|value| value != own)?;
            let mut base = plan.setting(cell);
            base.insert(info.name.clone(), own.clone());
            Some(KnobTrial { base, value, is_swept: true })
        });
        let others: Vec<Value> = match (own, &info.kind) {
            (Value::Number(own), _) => {
                let near = if *own == 0.0 {
                    vec![1.0, 10.0]
                } else {
                    vec![own * 2.0, own / 2.0, own * 10.0]
                };
                let allowed = |number: f64| {
                    let number =
                        if info.kind == KnobKind::Integer { number.round() } else { number };
                    number.max(info.min.unwrap_or(f64::MIN)).min(info.max.unwrap_or(f64::MAX))
                };
                near.into_iter().map(|number| allowed(number).into()).collect()
            }
            (Value::Bool(flag), _) => vec![(!flag).into()],
            (_, KnobKind::Choice(labels)) => {
                labels.iter().take(4).map(|it| it.as_str().into()).collect()
            }
            _ => Vec::new(),
        };
        let unswept = |value| KnobTrial { base: self.setting.clone(), value, is_swept: false };
        swept.into_iter().chain(others.into_iter().map(unswept)).collect()
    }

    /// The metrics that differ. A setting's runs are played together, since a change may mean a build.
    fn effect(
        &mut self,
        base: &KnobValues,
        changed: &KnobValues,
        how: &str,
    ) -> Result<Vec<String>, EarlyEnd> {
        if !self.plan.is_seeded() {
            let seeds = self.seeds(UNSEEDED_RUNS);
            let before = self.runs_of(base, &seeds)?;
            let after = self.play_singly(changed, &seeds, how)?;
            let names = before.columns().iter().map(|column| column.name.clone());
            let names = names.filter(|name| !self.plan.ignores(name));
            return Ok(names.filter(|name| are_apart(&before, &after, name)).collect());
        }
        let seeds = self.seeds(2 * self.few);
        let before = self.runs_of(base, &seeds)?;
        for &seed in &seeds {
            let after = self.play_singly(changed, &[seed], how)?;
            let differing = self.differing(&before, &after, &[seed]);
            if !differing.is_empty() {
                return Ok(differing);
            }
        }
        Ok(Vec::new())
    }

    fn runs_of(&mut self, setting: &KnobValues, seeds: &[u64]) -> Result<RunTable, EarlyEnd> {
        if *setting != self.setting {
            return self.play_singly(setting, seeds, "");
        }
        self.learn(seeds).map(|()| self.known.clone())
    }
}

/// Whether every run has the metric, and all of one table's values lie above the other's.
fn are_apart(a: &RunTable, b: &RunTable, metric: &str) -> bool {
    let range = |table: &RunTable| {
        let values = table.column(metric)?;
        (0..table.len()).try_fold((f64::MAX, f64::MIN), |(low, high), row| {
            values.get(row)?.as_number().map(|number| (low.min(number), high.max(number)))
        })
    };
    range(a).zip(range(b)).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0)
}

fn likely_cause(command: &CommandSpec, file: &str) -> &'static str {
    match file.rsplit('.').next().unwrap_or_default() {
        "ts" | "tsx" | "mts" | "cs" | "rs" | "c" | "cpp" | "h" | "go" | "java"
            if command.prepare.is_empty() =>
        {
            "If the game runs a build of this file, put the build's command in `command.prepare`."
        }
        "gd" | "tres" => {
            "A scene or a resource may override the value, or the game may load another file."
        }
        "py" => "The game may import an installed copy of the module, or overwrite the value.",
        _ => "The game may load another file or a cache of this one, or overwrite the value.",
    }
}
