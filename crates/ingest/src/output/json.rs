//! JSON among log lines, on one line or many.

use super::row::{LineFormat, RawField};
use crate::json::{Json, JsonParser, after_log_prefix};

const LARGEST_DOCUMENT: usize = 64 << 20;

#[derive(Default)]
pub(super) struct JsonLines<'a> {
    /// The path of the array of runs.
    rows: Option<&'a str>,
    /// Also takes printed dictionaries, and objects that follow other text.
    is_lenient: bool,
    parser: JsonParser,
    size: usize,
    /// A document was not valid. The indented lines after it must not be taken for results.
    is_in_broken_document: bool,
    near_miss: Option<String>,
}

impl LineFormat for JsonLines<'_> {
    fn line(&mut self, line: &str, found: &mut dyn FnMut(Vec<RawField>)) {
        if self.parser.is_open() {
            if self.read(line, found) {
                return;
            }
            self.is_in_broken_document = true;
        }
        let text = line.trim_start();
        self.is_in_broken_document &= text.len() < line.len();
        if self.is_in_broken_document {
            return;
        }
        self.size = 0;
        if text.starts_with(['{', '[']) && self.read(text, found) {
            return;
        }
        match after_log_prefix(text).filter(|json| json.len() < text.len()) {
            Some(json) if self.is_lenient => _ = self.read(json, found),
            Some(json) if self.near_miss.is_none() && json.starts_with("{\"") => {
                self.near_miss =
                    Some("the JSON follows other text; name it in `output.prefix`".into());
            }
            _ => {}
        }
    }

    fn other_line(&mut self, line: &str, found: &mut dyn FnMut(Vec<RawField>)) {
        if self.parser.is_open() {
            self.read(line, found);
        }
    }

    fn near_miss(&self) -> Option<String> {
        let is_cut = self.parser.is_in_object();
        is_cut.then(|| "the JSON ends before it is complete".to_owned()).or(self.near_miss.clone())
    }
}

impl<'a> JsonLines<'a> {
    pub fn new(rows: Option<&'a str>, is_lenient: bool) -> Self {
        Self { rows, is_lenient, parser: JsonParser::new(is_lenient), ..Self::default() }
    }

    /// Returns whether the line fitted the document.
    fn read(&mut self, line: &str, found: &mut dyn FnMut(Vec<RawField>)) -> bool {
        self.size += line.len();
        let parsed = match self.size > LARGEST_DOCUMENT {
            true => Err("the JSON document is larger than the limit of 64 MB".to_owned()),
            false => self.parser.feed(line, 0),
        };
        match parsed {
            Ok(None) => {}
            Ok(Some((document, ""))) => self.take_rows(&document, found),
            Ok(Some((document, _))) => {
                if matches!(document, Json::Object { .. }) {
                    self.near_miss = Some("other text follows the JSON on its line".to_owned());
                }
                return false;
            }
            Err(why) => {
                if std::mem::replace(&mut self.parser, JsonParser::new(self.is_lenient))
                    .is_in_object()
                {
                    self.near_miss = Some(why);
                }
                return false;
            }
        }
        true
    }

    fn take_rows(&mut self, document: &Json, found: &mut dyn FnMut(Vec<RawField>)) {
        let at = |path: &'a str| (path, path.split('.').try_fold(document, Json::child));
        let runs = match self.rows.map(at) {
            None => document,
            Some((_, Some(runs @ Json::Array(_)))) => runs,
            Some((path, _)) => {
                self.near_miss = Some(format!("the JSON has no array `{path}`"));
                return;
            }
        };
        let runs = if let Json::Array(items) = runs { items } else { std::slice::from_ref(runs) };
        for run in runs.iter().filter(|run| matches!(run, Json::Object { .. })) {
            let mut fields = Vec::new();
            run.flatten("", &mut |name, json| fields.push(RawField::of_json(name, json)));
            found(fields);
        }
    }
}
