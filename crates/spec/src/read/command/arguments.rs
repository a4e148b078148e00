//! `run`, `env` and `knob_format`: the parts of the section that hold placeholders.

use crate::KnobSpace;
use crate::command::{Piece, Template};
use crate::read::reader::SpecReader;
use crate::yaml::{Content, Node, quoted};

/// What the rest of the section says about the placeholders that may be used.
#[derive(Clone, Copy)]
pub(super) struct PlaceholderRules<'a> {
    pub knobs: &'a KnobSpace,
    pub has_separator: bool,
}

/// `key` is `run` or `prepare`.
pub(super) fn read_run(
    reader: &mut SpecReader,
    node: &Node,
    place: PlaceholderRules,
    key: &str,
) -> Vec<Template> {
    let items = reader.items(node);
    match (&node.content, items.first().map(|program| &program.content)) {
        (_, None) => {
            (reader.error(&node.span, format!("`{key}` names no program")))
                .help(format!("such as `{key}: [./bot, --quick]`"));
        }
        (Content::Scalar { text, .. }, _) if text.trim().contains(char::is_whitespace) => {
            let word = |word: &str| match word.contains(|c| " {}[],:#&*!|>'\"%@`".contains(c)) {
                true => quoted(word),
                false => word.to_owned(),
            };
            let words = shell_words::split(text).unwrap_or_else(|_| vec![text.to_string()]);
            let words: Vec<_> = words.iter().map(|text| word(text)).collect();
            (reader
                .error(&node.span, format!("no shell splits this text, so `{key}` takes a list")))
            .help(format!("write `{key}: [{}]`", words.join(", ")));
            return Vec::new();
        }
        _ => check_commas(reader, items),
    }
    let read = |(index, item): (usize, &Node)| {
        let template = read_template(reader, item, place, index > 0)?;
        let is_fixed = |p: &Piece| matches!(p, Piece::Text(_) | Piece::Knob(_) | Piece::Env(_));
        if index == 0 && (template.pieces().is_empty() || !template.pieces().iter().all(is_fixed)) {
            (reader.error(&item.span, format!("the first item of `{key}` must name the program")))
                .help("of the placeholders, it may hold only `{knob.NAME}` and `{env.NAME}`");
        }
        if let Some(operator @ ("|" | ">" | ">>" | "&&" | "2>&1")) = item_text(item) {
            (reader.warning(&item.span, format!("the program gets `{operator}` as an argument")))
                .help(format!(r#"no shell reads `{key}`; for one, write [sh, -c, "..."]"#));
        }
        Some(template)
    };
    items.iter().enumerate().filter_map(read).collect()
}

pub(super) fn read_env(
    reader: &mut SpecReader,
    node: Option<&Node>,
    place: PlaceholderRules,
) -> Vec<(String, Template)> {
    let mut variables = Vec::new();
    for entry in node.and_then(|node| reader.entries(node)).unwrap_or_default() {
        if entry.key.is_empty() || entry.key.contains(['=', '\0']) {
            (reader.error(&entry.key_span, format!("`{}` cannot name a variable", entry.key)))
                .help("write `env: {NAME: value}`");
        } else if let Some(value) = read_template(reader, &entry.value, place, false) {
            variables.push((entry.key.to_string(), value));
        }
    }
    variables
}

pub(super) fn read_knob_format(
    reader: &mut SpecReader,
    node: Option<&Node>,
    place: PlaceholderRules,
) -> Vec<Template> {
    let Some(node) = node else { return vec![Template::default_knob_format()] };
    let items = reader.items(node);
    let format: Vec<_> =
        items.iter().filter_map(|item| parse(reader, item, Template::KNOB_FORMAT)).collect();
    if format.len() == items.len() && !format.iter().any(|part| part.has(&Piece::Value)) {
        (reader.error(&node.span, "`knob_format` leaves out the knob's value"))
            .help(r#"such as "--{name}={value}" or ["--{name}", "{value}"]"#);
    }
    if format.len() > 1 && place.has_separator {
        (reader.error(&node.span, "`knob_separator` makes one argument, and this list several"))
            .help(r#"write it as one text, such as "{name}={value}""#);
    }
    format
}

/// `may_expand` says whether a lone `{knobs}` can become several arguments here.
pub(super) fn read_template(
    reader: &mut SpecReader,
    node: &Node,
    place: PlaceholderRules,
    may_expand: bool,
) -> Option<Template> {
    let template = parse(reader, node, Template::COMMAND)?;
    let expands = may_expand && template.pieces() == [Piece::Knobs];
    if template.has(&Piece::Knobs) && !expands && !place.has_separator {
        (reader
            .error(&node.span, "`{knobs}` is an argument for each knob, so it must stand alone"))
        .help(r#"to join the knobs in place, add `knob_separator: ","`"#);
    }
    for piece in template.pieces() {
        if let Piece::Knob(name) = piece
            && let Err(help) = place.knobs.find(name)
        {
            reader.error(&node.span, format!("unknown knob `{name}`")).help(help);
        }
    }
    Some(template)
}

fn parse(
    reader: &mut SpecReader,
    node: &Node,
    vocabulary: &'static [&'static str],
) -> Option<Template> {
    let text = reader.text(node)?;
    let problem = match Template::parse(text, vocabulary) {
        Ok(template) => return Some(template),
        Err(problem) => problem,
    };
    let span = reader.place(node, text, &problem.span);
    reader.error(&span, problem.message).help = problem.help;
    None
}

fn item_text(item: &Node) -> Option<&str> {
    match &item.content {
        Content::Scalar { text, .. } => Some(text),
        _ => None,
    }
}

/// Inside `[ ]`, `--weapons=a,b` silently becomes two arguments. A comma with no space after it
/// gives that away, unless the whole list is written so or an option follows.
fn check_commas(reader: &mut SpecReader, items: &[Node]) {
    let source = reader.source;
    let touch = |a: &Node, b: &Node| source.get(a.span.end..b.span.start) == Some(",");
    let is_compact = items.windows(2).all(|pair| touch(&pair[0], &pair[1]));
    let is_option = |text: &str| {
        text.starts_with('-') && !text[1..].starts_with(|c: char| c.is_ascii_digit() || c == '.')
    };
    let is_split = |a: &Node, b: &Node| {
        touch(a, b) && a.plain().is_some() && b.plain().is_some_and(|text| !is_option(text))
    };
    for pieces in items.chunk_by(is_split).filter(|pieces| pieces.len() > 1) {
        let span = pieces[0].span.start..pieces[pieces.len() - 1].span.end;
        if !is_compact || pieces[0].plain().is_some_and(|text| text.contains('=')) {
            let whole = quoted(&source[span.clone()]);
            (reader.error(&span, "inside `[ ]`, YAML splits this argument at its comma")).help(
                format!("quote it: {whole}; for separate arguments, add a space after the comma"),
            );
        }
    }
}
