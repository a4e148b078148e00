//! The ways in which a harness may take its seed.

use sweepgate_patch::{KnobSite, Locator, PatchFile};

use super::files::{ProjectFiles, TextFile, fixed_regex, has_word};

const MOST_PLACES: usize = 3;

#[derive(Clone)]
pub(crate) enum SeedWay {
    /// Words to add to the command line. The last ends in the seed, 1.
    Arguments(Vec<String>),
    Variable(String),
    File(Box<FilePlace>),
}

/// A value in one of the game's files.
#[derive(Clone)]
pub(crate) struct FilePlace {
    pub file: PatchFile,
    pub site: KnobSite,
    /// `at` or `pattern`, and that key's text in a spec.
    pub key: (&'static str, String),
}

impl FilePlace {
    pub fn at(file: &PatchFile, at: &str) -> Option<Self> {
        let site = file.locate(Locator::At(at), false).ok()?;
        Some(Self { file: file.clone(), site, key: ("at", at.to_owned()) })
    }

    fn matching(file: &PatchFile, pattern: String) -> Option<Self> {
        let site = file.locate(Locator::Pattern(&pattern), false).ok()?;
        Some(Self { file: file.clone(), site, key: ("pattern", pattern) })
    }
}

/// The likeliest first.
pub(crate) fn ways(harness: &TextFile, files: &ProjectFiles) -> Vec<SeedWay> {
    let variable = fixed_regex(r#"(?i)(?:env\w*|environ\.get)\s*[.(\[]\s*["']?(\w*seed\w*)"#);
    let variable = variable.captures(&harness.text).map(|found| found[1].to_owned());
    let others = files.0.iter().filter(|file| file.name != harness.name);
    let others = others.filter(|file| !has_word(&file.name, "test spec save"));
    let others = others.filter(|file| file.has_any(&["eed", "EED", "andom", "Rng", "rng"]));
    let mentions = [harness].into_iter().chain(others);
    let places = mentions.take(50).flat_map(places_in).take(MOST_PLACES);
    (arguments(harness).into_iter().map(SeedWay::Arguments))
        .chain(variable.map(SeedWay::Variable))
        .chain(places.map(|place| SeedWay::File(Box::new(place))))
        .collect()
}

fn arguments(harness: &TextFile) -> Vec<Vec<String>> {
    let text = &harness.text;
    let option = fixed_regex(
        r#"(?i)["'`/^](--?(?:[\w-]*[-_]|first|base|start)?seed(?:[-_]?(?:0|base|start|from))?)\b(=?)"#,
    );
    let forms = |option: &str, is_joined: bool| {
        let spaced = (!is_joined).then(|| vec![option.to_owned(), "1".to_owned()]);
        spaced.into_iter().chain([vec![format!("{option}=1")]]).collect::<Vec<_>>()
    };
    if let Some(found) = option.captures(text) {
        return forms(&found[1], &found[2] == "=");
    }
    let positional = fixed_regex(r"(?i)seed\w*\b[^\n;,]*?\b(process\.argv|argv|args)\[(\d)\]");
    if let Some(found) = positional.captures(text) {
        let first = ["args", "argv", "process.argv"].iter().position(|list| *list == &found[1]);
        // An argument before the seed is nearly always the number of games.
        return match found[2]
            .parse::<usize>()
            .ok()
            .zip(first)
            .map(|(at, first)| at.checked_sub(first))
        {
            Some(Some(0)) => vec![vec!["1".to_owned()]],
            Some(Some(1)) => vec![vec!["50".to_owned(), "1".to_owned()]],
            _ => Vec::new(),
        };
    }
    // A parser of its own may add the dashes to a bare name.
    let reads_arguments = harness.has_any(&["argv", "get_cmdline", "parseArgs", "Deno.args"]);
    let names_seed = harness.has_any(&["\"seed", "'seed", ".seed", "seed:"]);
    let bare = [vec!["seed=1".to_owned()]];
    if reads_arguments && names_seed {
        [&forms("--seed", false)[..], &bare].concat()
    } else {
        Vec::new()
    }
}

/// Constants called `seed`, and then literals that are handed to a generator.
fn places_in(text: &TextFile) -> Vec<FilePlace> {
    let Some(file) = text.for_patching() else { return Vec::new() };
    let numbers = file.numbers().unwrap_or_default();
    let named = numbers.iter().filter(|number| {
        let name = number.at.rsplit('.').next().unwrap_or_default();
        number.is_whole
            && has_word(name, "seed")
            && !has_word(name, "count num n step stride last max cost price per")
            && !name.to_lowercase().ends_with("seeds")
    });
    let call = fixed_regex(
        r"(?i)\b(\w*(?:seed|random|rng|mulberry|splitmix|xorshift)\w*(?:\(|\s*=\s*))\d+\s*(?:[)+;\n]|,\s*$)",
    );
    let literals = call.captures_iter(&text.text).filter_map(|found| {
        let name = found[1].to_lowercase();
        let is_seed = !name.contains("seeds") && (name.contains("seed") || name.ends_with('('));
        is_seed.then(|| format!(r"\b{}([0-9]+)", regex::escape(&found[1])))
    });
    let mut places: Vec<_> = named.filter_map(|number| FilePlace::at(&file, &number.at)).collect();
    for place in literals.filter_map(|pattern| FilePlace::matching(&file, pattern)) {
        if places.iter().all(|known| known.site.line() != place.site.line()) {
            places.push(place);
        }
    }
    places
}
