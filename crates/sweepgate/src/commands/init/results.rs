//! Where a program's results are, and how many games they are of.

use std::collections::BTreeSet;

use sweepgate_core::Value;
use sweepgate_spec::command::{Format, OutputSource, PerSeed};
use sweepgate_worker::command::Row;

use super::arguments::{Argument, ArgumentRole};
use super::prose;
use super::recognise::{self, GAME_COUNTS, OutputGuess, text_of};
use super::sample::OutputSample;
use super::scan::files::{fixed_regex, has_word, is_among, words_of};

pub(super) struct ResultsGuess {
    pub reading: OutputGuess,
    pub place: ResultsPlace,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum ResultsPlace {
    Printed,
    /// In the file that this one of the sample's `files` is.
    Argument(usize),
    /// In a file that no argument names.
    File(String),
}

/// What one start of the program plays for its seed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum GamesPerSeed {
    #[default]
    One,
    /// This many, with a row for each.
    Rows(usize),
    /// Several, of which it prints only totals. Their number may be known.
    Totals(Option<u64>),
}

impl ResultsGuess {
    /// The best reading of a sample that should hold `runs` results.
    pub fn find(sample: &OutputSample, runs: u64) -> Option<Self> {
        let structured = |bytes: &[u8]| recognise::structured(bytes, runs, sample.never_quit());
        let at = |place| move |reading| Self { reading, place };
        let mut files = sample.files.iter().enumerate();
        let named = files.find_map(|(index, content)| {
            structured(content.as_ref()?).map(at(ResultsPlace::Argument(index)))
        });
        let on_stderr = || {
            let mut reading = structured(&sample.stderr)?;
            reading.output.from = OutputSource::Stderr;
            Some(reading)
        };
        let printed = structured(&sample.stdout).or_else(on_stderr);
        let sentences = prose::read(&sample.stdout, runs).filter(|_| !sample.never_quit());
        // Pairs above a longer summary in words are the settings, not the results.
        let printed = printed.filter(|pairs| {
            let is_bare = pairs.output.format == Format::KeyValue && pairs.output.prefix.is_none();
            !is_bare || sentences.as_ref().is_none_or(|it| it.names().len() <= pairs.names().len())
        });
        let unnamed = (sample.other_files.iter())
            .filter_map(|(path, content)| {
                structured(content).map(at(ResultsPlace::File(path.clone())))
            })
            .max_by_key(|file| (file.reading.names_seeds(), file.reading.fit(runs)))
            // A file may also be a saved game, so it outranks printed results only by its seeds.
            .filter(|file| {
                printed.as_ref().is_none_or(|it| it.is_doubtful() && file.reading.names_seeds())
            });
        (named.or(unnamed).or(printed.or(sentences).map(at(ResultsPlace::Printed))))
            .filter(|found| !sample.never_quit() || found.reading.output.per_seed.is_none())
    }

    /// The rows of another start of the same program.
    pub fn rows_in(&self, sample: &OutputSample) -> Vec<Row> {
        let without_digits = |path: &str| path.replace(|c: char| c.is_ascii_digit(), "");
        let bytes = match &self.place {
            ResultsPlace::Printed if self.reading.output.from == OutputSource::Stderr => {
                Some(&sample.stderr)
            }
            ResultsPlace::Printed => Some(&sample.stdout),
            ResultsPlace::Argument(index) => sample.files.get(*index).and_then(Option::as_ref),
            ResultsPlace::File(path) => (sample.other_files.iter())
                .find(|(other, _)| without_digits(other) == without_digits(path))
                .map(|(_, content)| content),
        };
        let read = |bytes: &Vec<u8>| recognise::read(self.reading.output.clone(), &text_of(bytes));
        bytes.and_then(read).map(|reading| reading.rows).unwrap_or_default()
    }

    /// For a program that is given one seed. A count among `arguments` did not give a row a run.
    pub fn games_per_seed(&self, sample: &OutputSample, arguments: &[Argument]) -> GamesPerSeed {
        let rows = &self.reading.rows;
        if rows.len() > 1 && self.has_a_row_a_game() {
            return GamesPerSeed::Rows(rows.len());
        }
        let mut fields = rows.iter().flat_map(|row| &row.fields);
        let is_count = |name: &str| {
            let words = words_of(name);
            words.iter().any(|word| is_among(word, GAME_COUNTS))
                && words
                    .iter()
                    .all(|it| is_among(it, GAME_COUNTS) || is_among(it, "n num total played"))
        };
        let in_field = fields.clone().find(|(name, _)| is_count(name));
        let in_field = in_field.and_then(|(_, value)| Some(value.as_ref()?.as_number()? as u64));
        let asked = arguments
            .iter()
            .find(|a| a.role == ArgumentRole::Count)
            .and_then(|a| a.value.parse().ok());
        let in_words = fixed_regex(&format!(r"(?i)\b(\d+) ({})\b", GAME_COUNTS.replace(' ', "|")));
        let in_words =
            in_words.captures(&text_of(&sample.stdout)).and_then(|it| it[1].parse().ok());
        let count = in_field.or(asked).or(in_words);
        let has_rate = fields.any(|(name, value)| is_win_total(name, value.as_ref()));
        match count {
            Some(2..) => GamesPerSeed::Totals(count),
            None if has_rate => GamesPerSeed::Totals(None),
            _ => GamesPerSeed::One,
        }
    }

    /// Keeps every game's row. The seeds that they name are the harness's own.
    pub fn keep_every_row(&mut self) {
        self.reading.output.per_seed = Some(PerSeed::All);
        self.reading.output.seed_field = self.reading.names_seeds().then(|| "none".to_owned());
    }

    /// Whether the rows differ in their seed or in a game's number. Otherwise they are steps of one.
    fn has_a_row_a_game(&self) -> bool {
        let rows = &self.reading.rows;
        let is_distinct = |key: &dyn Fn(&Row) -> Option<String>| {
            rows.iter().filter_map(key).collect::<BTreeSet<_>>().len() == rows.len()
        };
        let number = |row: &Row| {
            let is_number = |name: &str| {
                words_of(name)
                    .first()
                    .is_some_and(|word| is_among(word, "game run match episode trial"))
            };
            let (_, value) = row.fields.iter().find(|(name, _)| is_number(name))?;
            value.as_ref().map(Value::to_string)
        };
        let is_outcome =
            |name: &str| is_among(&name.to_lowercase(), "won win winner victory outcome");
        let is_step =
            |name: &str| is_among(&name.to_lowercase(), "turn tick step frame wave round t");
        let has = |row: &Row, test: &dyn Fn(&str) -> bool| row.fields.iter().any(|(n, _)| test(n));
        let is_whole_game =
            |row: &Row| row.seed.is_none() && has(row, &is_outcome) && !has(row, &is_step);
        is_distinct(&|row| row.seed.clone())
            || is_distinct(&number)
            || rows.iter().all(is_whole_game)
    }
}

/// Whether a field is a share or a count of games won.
fn is_win_total(name: &str, value: Option<&Value>) -> bool {
    let is_share = has_word(name, "win clear victory survival success")
        && has_word(name, "rate pct percent ratio");
    let is_total =
        is_share || words_of(name).iter().any(|it| is_among(it, "wins winrate victories"));
    is_total && matches!(value, Some(Value::Number(_)))
}
