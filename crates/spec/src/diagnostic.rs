//! Mistakes in a spec, and how they are shown.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use sweepgate_core::text::{count, decode};

use crate::limits;

/// A range of bytes in a spec's text.
pub(crate) type Span = Range<usize>;

/// A spec's text, and where it came from.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: Arc<str>,
}

impl Source {
    /// Decodes a spec file, which may be UTF-16 or have a byte-order mark or CRLF line ends.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > limits::SPEC_BYTES {
            return Err(format!("{} is larger than the 4 MB that a spec may be", path.display()));
        }
        let text = decode(bytes).map_err(|why| format!("{}: {why}", path.display()))?;
        Ok(Self { path: path.to_owned(), text: text.into() })
    }

    /// The folder that the spec's paths are relative to.
    pub fn dir(&self) -> &Path {
        self.path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }
}

/// One mistake or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub help: Option<String>,
    pub is_error: bool,
    /// `None` for a fault in the command line or in the spec as a whole.
    pub(crate) span: Option<Span>,
}

impl Diagnostic {
    pub(crate) fn at(span: Span, message: impl Into<String>) -> Self {
        Self { span: Some(span), ..Self::unplaced(message) }
    }

    pub(crate) fn unplaced(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, is_error: true, span: None }
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help(help);
        self
    }
}

/// Everything found in one spec, in the order of its text.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    source: Source,
    pub items: Vec<Diagnostic>,
}

impl Diagnostics {
    pub(crate) fn new(source: &Source, mut items: Vec<Diagnostic>) -> Self {
        let key = |item: &Diagnostic| (item.span.as_ref().map(|s| s.start), item.message.clone());
        items.sort_by_cached_key(key);
        items.dedup();
        Self { source: source.clone(), items }
    }

    /// Each item with its line of the spec. `styled` adds terminal colours.
    pub fn render(&self, styled: bool) -> String {
        const MOST: usize = 40;
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() }.term_width(100);
        let mut parts: Vec<String> =
            self.items.iter().take(MOST).map(|item| self.render_one(&renderer, item)).collect();
        if self.items.len() > MOST {
            parts.push(format!("... and {}", count(self.items.len() - MOST, "more problem")));
        }
        parts.join("\n\n")
    }

    fn render_one(&self, renderer: &Renderer, item: &Diagnostic) -> String {
        let level = if item.is_error { Level::ERROR } else { Level::WARNING };
        let path = self.source.path.display().to_string();
        let mut group = Group::with_title(level.primary_title(shorten(&item.message)));
        if let Some(span) = &item.span {
            let text = &*self.source.text;
            let last = text.trim_end_matches('\n').len();
            let at = text.floor_char_boundary(span.start.min(last));
            let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let end = text[at..].find('\n').map_or(text.len(), |newline| at + newline);
            let marked = at - start..text.floor_char_boundary(span.end.clamp(at, end)) - start;
            let snippet = Snippet::source(&text[start..end])
                .line_start(1 + text[..start].matches('\n').count())
                .path(path.as_str())
                .annotation(AnnotationKind::Primary.span(marked));
            group = group.element(snippet);
        }
        if let Some(help) = &item.help {
            group = group.element(Level::HELP.message(shorten(help)));
        }
        renderer.render(&[group])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}

/// Messages quote the user's text, which can be of any length and hold control characters.
fn shorten(text: &str) -> String {
    const MOST: usize = 2_000;
    let visible = |c: char| if c.is_control() && c != '\n' { '\u{fffd}' } else { c };
    let mut short: String = text.chars().take(MOST).map(visible).collect();
    if text.chars().nth(MOST).is_some() {
        short.push_str("...");
    }
    short
}
