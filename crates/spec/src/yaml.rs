//! YAML text to a tree that remembers where each node stood.
//!
//! Scalars stay text until a reader asks for a type, so an arm named `no` or `1` keeps its name.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, ScanError, StructureStyle};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{Diagnostic, Span};
use crate::limits;

/// Aliases let a small text stand for a huge tree. No spec of 4 MB has this many nodes without them.
const MOST_NODES: usize = 4_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub span: Span,
    pub content: Content,
    /// Written inside `[ ]` or `{ }`, or as one.
    pub flow: bool,
    size: usize,
    depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Null,
    Scalar { text: Rc<str>, quoted: bool },
    List(Rc<[Node]>),
    Map(Rc<[Entry]>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: Rc<str>,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn scalar(text: &str, quoted: bool, span: Span) -> Self {
        let content = Content::Scalar { text: text.into(), quoted };
        Self { span, content, flow: false, size: 1, depth: 0 }
    }

    /// The text of a scalar written without quotes.
    pub fn plain(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, quoted: false } => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }
}

/// Parses one document. Faults that leave the tree usable go to `problems`.
pub(crate) fn parse(text: &str, problems: &mut Vec<Diagnostic>) -> Result<Node, Diagnostic> {
    let text = &without_paste_marks(text);
    let mut builder = Builder { text, problems, open: Vec::new(), anchors: HashMap::new() };
    let mut root: Option<Node> = None;
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| syntax_error(text, &error))?;
        let span = span.byte_range().unwrap_or(0..0);
        match builder.take(event, span)? {
            Some(node) if node.is_null() => {}
            Some(node) if root.is_some() => {
                return Err(Diagnostic::at(node.span, "a spec is one YAML document")
                    .with_help("remove the `---` above, or move this part to its own file"));
            }
            Some(node) => root = Some(node),
            None => {}
        }
    }
    root.ok_or_else(|| {
        Diagnostic::at(0..0, "the spec is empty").with_help("`sweepgate init` writes a first one")
    })
}

/// Blanks what copying from a web page leaves: Markdown fences, and a no-break space after a key.
/// Every other byte keeps its place, so spans still point into the spec.
fn without_paste_marks(text: &str) -> String {
    let mend = |line: &str| {
        if line.starts_with("```") {
            return " ".repeat(line.trim_end().len()) + &line[line.trim_end().len()..];
        }
        match line.split_once(':') {
            Some((key, value)) if value.starts_with('\u{a0}') && !key.contains(['"', '\'']) => {
                format!("{key}:{}", value.replacen('\u{a0}', "  ", 1))
            }
            _ => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(mend).collect()
}

struct Builder<'a> {
    text: &'a str,
    problems: &'a mut Vec<Diagnostic>,
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, Node>,
}

/// A list or map whose end has not come yet.
struct OpenCollection {
    start: usize,
    anchor: usize,
    flow: bool,
    is_map: bool,
    children: Vec<Node>,
}

impl Builder<'_> {
    /// Returns the document's root once it is whole.
    fn take(&mut self, event: Event<'_>, span: Span) -> Result<Option<Node>, Diagnostic> {
        let is_map = matches!(event, Event::MappingStart { .. });
        let (node, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let as_text = tag.is_some_and(|tag| self.is_string_tag(&tag.to_string(), &span));
                let value = match value.is_ascii() || self.may_hold_a_path() {
                    true => value,
                    false => value.nfc().collect(),
                };
                let mut node = Node::scalar(
                    &value,
                    !matches!(style, ScalarStyle::Plain { .. }) || as_text,
                    span,
                );
                let is_key =
                    self.open.last().is_some_and(|o| o.is_map && o.children.len() % 2 == 0);
                if !is_key && matches!(node.plain(), Some("" | "~" | "null" | "Null" | "NULL")) {
                    node.content = Content::Null;
                }
                node.flow = self.open.last().is_some_and(|open| open.flow);
                (node, anchor_id)
            }
            Event::Alias { anchor_id, .. } => match self.anchors.get(&anchor_id) {
                Some(node) => (node.clone(), 0),
                None => {
                    return Err(Diagnostic::at(span, "an alias cannot be inside its own anchor"));
                }
            },
            Event::SequenceStart { style, anchor_id, .. }
            | Event::MappingStart { style, anchor_id, .. } => {
                if self.open.len() == limits::NESTING {
                    return Err(too_deep(span));
                }
                let (start, flow) = (span.start, style == StructureStyle::Flow);
                self.open.push(OpenCollection {
                    start,
                    anchor: anchor_id,
                    flow,
                    is_map,
                    children: vec![],
                });
                return Ok(None);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(open) = self.open.pop() else { return Ok(None) };
                let anchor = open.anchor;
                (self.close(open, span.end)?, anchor)
            }
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => return Ok(Some(node)),
        }
        Ok(None)
    }

    /// Accents are composed, as they are in runs, so that a name has one spelling. A path must stay
    /// as the file system has it.
    fn may_hold_a_path(&self) -> bool {
        let maps = self.open.iter().filter(|open| open.is_map && open.children.len() % 2 == 1);
        let mut keys = maps.filter_map(|map| map.children.last()?.plain());
        keys.any(|key| {
            ["run", "prepare", "at", "dir", "env", "inputs", "from", "file", "results"]
                .contains(&key)
        })
    }

    fn is_string_tag(&mut self, tag: &str, span: &Span) -> bool {
        let core = |name: &str| tag.ends_with(&format!(":{name}")) || tag == format!("!!{name}");
        if !["str", "int", "float", "bool", "null"].into_iter().any(core) {
            let problem = Diagnostic::at(span.clone(), format!("YAML reads `{tag}` as a tag"));
            self.problems.push(problem.with_help("quote the value; `not x` negates a condition"));
        }
        core("str")
    }

    fn close(&mut self, open: OpenCollection, end: usize) -> Result<Node, Diagnostic> {
        let OpenCollection { start, flow, is_map, mut children, .. } = open;
        let span = start..end.max(start);
        let size = children.iter().fold(1, |size: usize, child| size.saturating_add(child.size));
        let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
        if depth > limits::NESTING {
            return Err(too_deep(span));
        }
        if size > MOST_NODES {
            return Err(Diagnostic::at(span, "aliases expand to more than 4 million values"));
        }
        if flow {
            children = self.rejoin_calls(children, is_map);
        }
        let content = match is_map {
            true => Content::Map(self.entries(&children).into()),
            false => Content::List(children.into()),
        };
        Ok(Node { span, content, flow, size, depth })
    }

    /// Inside `[ ]` or `{ }`, YAML splits `ratio(a, b)` at its comma. Reports that, and mends the
    /// tree so that the pieces cause no further errors.
    fn rejoin_calls(&mut self, children: Vec<Node>, is_map: bool) -> Vec<Node> {
        let opened = |node: &Node| {
            let count = |bracket| node.plain().map_or(0, |text| text.matches(bracket).count());
            count('(') as isize - count(')') as isize
        };
        let mut joined = Vec::with_capacity(children.len());
        let mut index = 0;
        while let Some(first) = children.get(index) {
            let (mut depth, mut last) = (opened(first), index);
            let pieces = children.iter().enumerate().skip(index + 1).take(limits::NESTING);
            for (at, piece) in pieces.take_while(|(_, n)| n.plain().is_some() || n.is_null()) {
                if depth > 0 {
                    (depth, last) = (depth + opened(piece), at);
                }
            }
            let span = first.span.start..children[last].span.end;
            // In a map the call is a value, and its last piece has become a key with no value.
            let fits = !is_map || (index % 2 == 1 && last % 2 == 0);
            match self.text.get(span.clone()) {
                Some(whole) if last > index && depth == 0 && fits => {
                    let message = "inside `[ ]` or `{ }`, YAML splits this at its comma";
                    let help = format!("quote it: {}", quoted(whole));
                    self.problems.push(Diagnostic::at(span.clone(), message).with_help(help));
                    joined.push(Node::scalar(whole, true, span));
                    index = last + 1 + usize::from(is_map);
                }
                _ => {
                    joined.push(first.clone());
                    index += 1;
                }
            }
        }
        joined
    }

    /// Pairs keys with values, refusing repeats. `<<` brings in the keys that the map lacks.
    fn entries(&mut self, children: &[Node]) -> Vec<Entry> {
        let (mut entries, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for [key, value] in children.as_chunks::<2>().0 {
            let Content::Scalar { text, .. } = &key.content else {
                let problem = Diagnostic::at(key.span.clone(), "a key must be plain text");
                self.problems.push(problem.with_help("put quotes around it"));
                continue;
            };
            if key.plain() == Some("<<") {
                self.merge(value, &mut merged);
            } else if seen.insert(Rc::clone(text)) {
                let mut value = value.clone();
                if value.is_null() {
                    value.span = key.span.clone();
                }
                entries.push(Entry { key: Rc::clone(text), key_span: key.span.clone(), value });
            } else {
                let problem =
                    Diagnostic::at(key.span.clone(), format!("`{text}` is written twice"));
                self.problems.push(problem.with_help("rename or remove one of them"));
            }
        }
        merged.retain(|entry| seen.insert(Rc::clone(&entry.key)));
        merged.append(&mut entries);
        merged
    }

    fn merge(&mut self, value: &Node, merged: &mut Vec<Entry>) {
        match &value.content {
            Content::Map(entries) => merged.extend(entries.iter().cloned()),
            Content::List(maps) => maps.iter().for_each(|map| self.merge(map, merged)),
            _ => self.problems.push(Diagnostic::at(value.span.clone(), "`<<` takes a mapping")),
        }
    }
}

/// `text` as a quoted YAML scalar.
pub(crate) fn quoted(text: &str) -> String {
    match text.contains(['"', '\\']) {
        true => format!("'{}'", text.replace('\'', "''")),
        false => format!("\"{text}\""),
    }
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("the spec nests more than {} levels deep", limits::NESTING))
}

fn syntax_error(text: &str, error: &ScanError) -> Diagnostic {
    let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(text.len()));
    if error.info().contains("recursion limit") {
        return too_deep(at..at + 1);
    }
    let mut problem = Diagnostic::at(at..at + 1, format!("not valid YAML: {}", error.info()));
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let mut words = line.split([' ', ',', '[', ']']);
    let placeholder = |word: &&str| {
        word.contains('{') && word.contains('}') && !word.contains(['"', '\'']) && word.len() > 2
    };
    if line.trim_start_matches(' ').starts_with('\t') {
        problem.help("indent with spaces, not tabs");
    } else if let Some(space) = text[..start + line.len()].find(":\u{a0}") {
        // The parser takes the line for text, and only stumbles on a later one.
        problem.span = Some(space + 1..space + 1 + '\u{a0}'.len_utf8());
        problem.help("this is a no-break space, as web pages leave them; type a plain one");
    } else if let Some(word) = words.find(placeholder) {
        problem.help(format!("YAML reads braces as a mapping; quote it: {}", quoted(word)));
    } else {
        problem
            .help("check the indentation, and quote values that hold `: `, `#`, `*` or brackets");
    }
    problem
}
