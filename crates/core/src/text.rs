//! Text as people save it, and the wording that messages share.

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Decodes UTF-8, or UTF-16 with a byte-order mark, and ends every line in `\n`.
///
/// The error names the line of the first byte that is not valid.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    decode_as(bytes, None)
}

/// Like [`decode`], for text without a byte-order mark in an encoding such as `windows-1252`.
pub fn decode_as(bytes: &[u8], encoding: Option<&str>) -> Result<String, String> {
    let named = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| format!("`{label}` is not an encoding, such as `windows-1252`"))
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding.map(named).transpose()?).bom_override(true);
    builder.utf8_passthru(encoding.is_none()).strip_bom(true);
    let mut utf8 = Vec::with_capacity(bytes.len());
    builder.build(bytes).read_to_end(&mut utf8).map_err(|error| error.to_string())?;
    let text = String::from_utf8(utf8).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        format!("line {line} is not valid UTF-8; save the file as UTF-8")
    })?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// The boolean that a word stands for, in any letter case. Spreadsheets translate theirs.
pub fn boolean(word: &str) -> Option<bool> {
    const TRUE: [&str; 8] = ["true", "yes", "y", "wahr", "ja", "vrai", "oui", "verdadero"];
    const FALSE: [&str; 8] = ["false", "no", "n", "falsch", "nein", "faux", "non", "falso"];
    let among = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    among(&TRUE).then_some(true).or_else(|| among(&FALSE).then_some(false))
}

/// The candidate that `word` is most likely a slip for, if any is close.
pub fn closest<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    // Edit distance is quadratic, and nobody misspells a name this long.
    if word.len() > 200 {
        return None;
    }
    let word = word.to_lowercase();
    let limit = (word.chars().count() / 3).max(1);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let edits = strsim::osa_distance(&word, &candidate);
        let shorter = word.len().min(candidate.len());
        let part = shorter >= 4 && (candidate.contains(&word) || word.contains(&candidate));
        (edits <= limit || part).then_some(edits)
    };
    (candidates.into_iter())
        .filter(|candidate| candidate.as_ref().len() <= 200)
        .filter_map(|candidate| Some((distance(candidate.as_ref())?, candidate)))
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, candidate)| candidate)
}

/// "did you mean `x`?", if a candidate is close to `word`.
pub fn did_you_mean<S: AsRef<str>>(
    word: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<String> {
    closest(word, candidates).map(|name| format!("did you mean `{}`?", name.as_ref()))
}

/// [`did_you_mean`] as a clause to end a message with, or nothing.
pub(crate) fn hint<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> String {
    did_you_mean(word, candidates).map(|hint| format!("; {hint}")).unwrap_or_default()
}

/// Names in backticks, separated by commas; a long list ends in "and 7 more".
pub fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 16;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST).map(|n| format!("`{}`", n.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "1 run", "1,200 runs".
pub fn count(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(n), if n == 1 { "" } else { "s" })
}

/// "1,200".
pub fn grouped(n: usize) -> String {
    let digits = n.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A measured number for people: four significant digits, without trailing zeros.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if !size.is_finite() || size == 0.0 {
        return (value + 0.0).to_string();
    }
    if !(1e-5..1e12).contains(&size) {
        return format!("{value:.2e}");
    }
    let decimals = (3 - libm::floor(libm::log10(size)) as i32).max(0) as usize;
    let text = format!("{value:.decimals$}");
    match decimals {
        0 => text,
        _ => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
    }
}

/// A share for people: `0.825` is `82.5%`. Only exact 0 and 1 print as `0%` and `100%`.
pub fn percent(share: f64) -> String {
    let points = 100.0 * share;
    let rounded = (points * 10.0).round() / 10.0;
    let shown = match rounded {
        0.0 => format!("{points:.0e}").parse().unwrap_or(points),
        100.0 => points,
        _ => rounded,
    };
    format!("{}%", number(shown))
}

/// `word` as a POSIX shell reads it back, for commands that users paste.
pub fn shell_quote(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./=:,+@%".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A path with `/` between its parts, which reads the same on every system and needs no quotes.
pub fn with_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path as one word of a command that users paste.
pub fn quote_path(path: impl AsRef<std::path::Path>) -> String {
    shell_quote(&with_slashes(&path.as_ref().to_string_lossy()))
}

/// Whether Windows keeps `stem`, in lower case, for a device, so that no file can have it.
pub fn is_device_name(stem: &str) -> bool {
    ["con", "prn", "aux", "nul"].contains(&stem)
        || (stem.len() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")))
}

/// A file name for any text, safe on every system. Texts that differ get names that differ, even
/// where letter case is ignored.
pub fn file_stem(text: &str) -> String {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_' || c == '-';
    if (1..=60).contains(&text.len())
        && text.chars().all(plain)
        && !text.starts_with('-')
        && !is_device_name(text)
    {
        return text.to_owned();
    }
    let lower = text.to_lowercase();
    let words: Vec<_> = lower.split(|c| !plain(c) || c == '-').filter(|w| !w.is_empty()).collect();
    let readable: String = words.join("-").chars().take(48).collect();
    let hash = crate::Rng::new(0, text).next_u64() >> 24;
    format!("{readable}_{hash:010x}")
}

/// Orders names as people do: the numbers in them as numbers, so `hp.2` comes before `hp.10`.
pub fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    fn parts(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|part| {
            let digits = &part[part.iter().take_while(|&&byte| byte == b'0').count()..];
            (if part[0].is_ascii_digit() { b'0' } else { part[0] }, digits.len(), digits)
        })
    }
    parts(a).cmp(parts(b)).then_with(|| a.cmp(b))
}
