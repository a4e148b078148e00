//! What is known of a program, from which its spec is written.

use std::collections::{BTreeMap, BTreeSet};

use sweepgate_core::Value;
use sweepgate_core::text::{count, list};
use sweepgate_spec::command::Format;

use super::arguments::{Argument, ArgumentRole};
use super::results::{GamesPerSeed, ResultsGuess, ResultsPlace};
use super::scan::launch::Launch;
use super::scan::numbers::FileKnob;
use super::scan::seed::SeedWay;
use super::workspace::USER_DATA;

/// Between the seeds of a harness that plays several games from one. It may count up from its seed,
/// and neighbouring seeds would then share nearly all of their games. A prime, so that a stride of
/// its own does not meet the next seed.
pub(super) const SEED_STEP: u64 = 100_003;

pub(super) struct Draft {
    pub launch: Launch,
    /// The words of `launch`, and what each is for.
    pub arguments: Vec<Argument>,
    /// Where the seed goes, if no argument takes it.
    pub seed_way: Option<SeedWay>,
    pub results: ResultsGuess,
    pub games: GamesPerSeed,
    /// Seeds per process.
    pub batch: u64,
    pub never_quits: bool,
    /// Fields that measure the machine, and differ from play to play.
    pub wall_clock_fields: BTreeSet<String>,
    pub file_knobs: Vec<FileKnob>,
    /// What further runs have shown.
    pub findings: Vec<String>,
}

impl Draft {
    pub fn has(&self, role: ArgumentRole) -> bool {
        self.arguments.iter().any(|argument| argument.role == role)
    }

    pub fn seed_argument(&self) -> Option<&Argument> {
        self.arguments
            .iter()
            .find(|a| matches!(a.role, ArgumentRole::Seed | ArgumentRole::SeedRange(_)))
    }

    pub fn is_seeded(&self) -> bool {
        self.seed_argument().is_some() || self.seed_way.is_some()
    }

    /// The knobs on the command line, each with its value there.
    pub fn argument_knobs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.arguments.iter().filter_map(|argument| match &argument.role {
            ArgumentRole::Knob(name) => Some((name.as_str(), argument.value.as_str())),
            _ => None,
        })
    }

    pub fn metrics(&self) -> BTreeMap<&str, Option<&Value>> {
        let fields = self.results.reading.rows.iter().flat_map(|row| &row.fields);
        fields.map(|(name, value)| (name.as_str(), value.as_ref())).collect()
    }

    /// What the user should know of the guesses.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = vec![self.seed_note()];
        notes.extend(self.games_note());
        if self.batch > 1 {
            notes.push(format!("Each process plays {}.", count(self.batch as usize, "seed")));
        }
        if let ResultsPlace::File(path) = &self.results.place {
            let in_user_data = path.starts_with(USER_DATA).then(|| path.rsplit('/').next());
            let path = in_user_data.flatten().map_or(path.clone(), |it| format!("{it} in user://"));
            notes.push(format!("The results are read from {path}, which the program wrote."));
        }
        notes.push(format!("Metrics: {}.", list(self.metrics().keys())));
        if matches!(self.results.reading.output.format, Format::Regex { .. }) {
            notes.push(
                "The output is prose, so `output.pattern` is a guess: check its names, and \
                replace words that change between runs."
                    .to_owned(),
            );
        }
        if self.argument_knobs().next().is_some() {
            notes.push(format!("Knobs: {}.", list(self.argument_knobs().map(|(name, _)| name))));
        }
        if self.never_quits {
            notes.push(
                "The program did not quit, so it will be ended once its result is read.".into(),
            );
        }
        notes.extend(self.findings.iter().cloned());
        notes
    }

    fn seed_note(&self) -> String {
        match (self.seed_argument(), &self.seed_way) {
            (Some(Argument { option: Some(option), .. }), _) => {
                format!("The seed goes to `{option}`.")
            }
            (Some(seed), _) => format!("The argument `{}` was taken for the seed.", seed.value),
            (_, Some(SeedWay::Variable(name))) => {
                format!("The seed goes to the variable `{name}`.")
            }
            (_, Some(SeedWay::File(place))) => format!(
                "The seed is written into {}:{}, in a private copy.",
                place.file.name(),
                place.site.line()
            ),
            _ => "No seed was found, so the spec says `seeded: false`. If there is one, put \
                `{seed}` in its place, or name its constant under `seed`: comparisons on shared \
                seeds need fewer runs."
                .to_owned(),
        }
    }

    fn games_note(&self) -> Option<String> {
        let games = |number: u64| count(number as usize, "game");
        let note = match self.games {
            GamesPerSeed::One => return None,
            GamesPerSeed::Rows(rows) => format!(
                "The harness plays its own {}, so one start is one run a seed, with a row for each \
                 game.",
                games(rows as u64)
            ),
            GamesPerSeed::Totals(number) => format!(
                "The harness prints only totals for its own {}, so one start is one run a seed. A \
                 win rate is then a number that varies between runs, not one coin: gate its \
                 `mean`, not a `rate`.",
                number.map_or("games".to_owned(), games)
            ),
        };
        let spacing = " Seeds lie far apart, so that no two runs share a game.";
        Some(note + if self.is_seeded() { spacing } else { "" })
    }
}
