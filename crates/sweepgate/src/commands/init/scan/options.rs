//! The options, other than its seed, that a harness's source shows.

use super::files::{TextFile, fixed_regex};
use super::numbers::is_balance_name;

/// Few enough to be quick, and enough to tell a row for each game from totals.
const TRIAL_GAMES: &str = "3";

/// Words that ask for a few games, and that give each balance option its default. With `is_joined`
/// an option and its value are one word. Options that `given` has are left out.
pub(crate) fn of(harness: &TextFile, given: &[String], is_joined: bool) -> Vec<String> {
    let count = fixed_regex(
        r#"["'`](--(?:num[-_]|n[-_])?(?:runs|games|count|matches|episodes|trials|sims)|-n)(=?)["'`]"#,
    );
    let with_default = fixed_regex(
        r#"(?:add_argument|option)\(\s*["'](--[\w-]+)["'][^)]*?default\s*=\s*(-?[0-9.]+)\s*[,)]"#,
    );
    let counts = count.captures_iter(&harness.text).take(1);
    let counts = counts.map(|it| (it[1].to_owned(), TRIAL_GAMES.to_owned(), !it[2].is_empty()));
    let knobs = with_default.captures_iter(&harness.text).filter(|it| is_balance_name(&it[1]));
    let knobs = knobs.map(|it| (it[1].to_owned(), it[2].to_owned(), false));
    let is_given = |option: &str| given.iter().any(|word| word.split('=').next() == Some(option));
    let words = |(option, value, has_sign): (String, String, bool)| match is_joined || has_sign {
        true => vec![format!("{option}={value}")],
        false => vec![option, value],
    };
    counts.chain(knobs).filter(|(option, ..)| !is_given(option)).flat_map(words).collect()
}
