//! Finds assignments, and the classes and functions that they lie in.

use super::Language::{CSharp, GdScript, JavaScript, Lua, Python};
use super::lexer::CodeTokenKind::{Name, Symbol, Text};
use super::{CodeReader, Tokens};
use crate::number::DeclaredType;
use crate::outline::{Literal, MOST_DEPTH, NameRole, Parent};

/// Words that may stand before a parenthesis without naming a function.
const CONTROL_WORDS: [&str; 16] = [
    "if", "elif", "else", "for", "foreach", "while", "switch", "catch", "using", "lock", "return",
    "function", "func", "async", "base", "this",
];
/// Objects whose members an address may name without them.
const RECEIVERS: [&str; 6] = ["self", "this", "module", "exports", "window", "globalThis"];
/// No target or type is longer.
const MOST_STEPS: usize = 64;

/// What stands left of an `=`, such as `Config.enemies["boss"]`.
struct AssignedName {
    path: Vec<String>,
    tokens: Tokens,
}

impl CodeReader<'_> {
    /// `is_inline` says that `range` is an expression or a list of arguments, and not a block.
    pub(super) fn statements(&mut self, range: Tokens, outer: Parent, is_inline: bool) {
        if self.depth >= MOST_DEPTH {
            return;
        }
        self.depth += 1;
        let is_indented = matches!(self.language, Python | GdScript);
        // The classes and functions that are open by their indentation.
        let mut indented: Vec<(usize, Parent)> = Vec::new();
        // The scope that the next `{` opens.
        let mut announced = None;
        let (mut at, mut indent) = (range.start, 0);
        while at < range.end {
            let word = self.word(at);
            if let Some(own) = self.tokens[at].indent {
                indent = own;
                indented.retain(|(outer, _)| *outer < own);
                announced = announced.filter(|_| matches!(word, "{" | ":" | "where" | "extends"));
            }
            let scope = indented.last().map_or(outer, |(_, scope)| *scope);
            if let Some(role) = self.declared_scope(at).filter(|_| indented.len() < MOST_DEPTH) {
                let own = Some(self.outline.add(scope, self.word(at + 1), role, self.offset(at)));
                match is_indented && word != "enum" {
                    true => indented.push((indent, own)),
                    false => announced = Some(own),
                }
                at += 2;
            } else if self.is_accessor(at) && indented.len() < MOST_DEPTH {
                indented.push((indent, self.function(scope, at)));
                at += 1;
            } else if let Some(inside) = self.inside(at) {
                let next = inside.end + 1;
                self.bracket(at, inside, scope, &mut announced);
                at = next;
            } else if word == "for" && self.language == Lua {
                at += 3;
            } else {
                announced = announced.filter(|_| word != ";");
                at = self.assignment(at..range.end, scope, is_inline).unwrap_or(at + 1);
            }
        }
        self.depth -= 1;
    }

    fn declared_scope(&self, at: usize) -> Option<NameRole> {
        let role = match (self.word(at), self.language) {
            (_, Lua) => return None,
            ("class" | "enum", _) | ("struct" | "record", CSharp) => NameRole::Scope,
            ("namespace", JavaScript) => NameRole::Scope,
            ("def", Python) | ("func", GdScript) => NameRole::Function,
            _ => return None,
        };
        (self.is(at + 1, Name) && self.word_before(at) != ".").then_some(role)
    }

    /// GDScript's `set(value):` and `get:` below a variable.
    fn is_accessor(&self, at: usize) -> bool {
        self.language == GdScript
            && self.tokens[at].indent.is_some()
            && matches!(self.word(at), "set" | "get")
            && (self.word(at + 1) == ":" || self.word(at + 4) == ":")
    }

    /// Reads a block, a list of arguments or parameters, or a table that is not assigned.
    fn bracket(
        &mut self,
        at: usize,
        inside: Tokens,
        scope: Parent,
        announced: &mut Option<Parent>,
    ) {
        let before = self.word_before(at);
        match self.word(at) {
            "function" => {
                let name = inside.clone().take_while(|&at| self.word(at) != "(").last();
                let scope = name.map_or(scope, |name| self.function(scope, name));
                self.statements(inside, scope, false);
            }
            "{" => {
                let scope = announced.take().unwrap_or(scope);
                let is_table = match self.language {
                    CSharp => false,
                    JavaScript => matches!(before, "(" | "," | "[" | "return" | "default" | "?"),
                    _ => true,
                };
                match is_table {
                    true => drop(self.collection(at..inside.end + 1, scope)),
                    false => self.statements(inside, scope, false),
                }
            }
            "(" if matches!(before, "for" | "foreach") => {}
            "(" => {
                let is_declared = at >= 2 && self.declared_scope(at - 2).is_some();
                let is_named =
                    self.is(at.wrapping_sub(1), Name) && !CONTROL_WORDS.contains(&before);
                // `add_argument("--hp", default=5)` is best known by its first argument.
                let is_labelled = self.is(at + 1, Text) && self.word(at + 2) == ",";
                let own = match is_named && !is_declared {
                    true => self.function(scope, if is_labelled { at + 1 } else { at - 1 }),
                    false => announced.filter(|_| is_declared).unwrap_or(scope),
                };
                if is_named && matches!(self.language, CSharp | JavaScript) {
                    announced.get_or_insert(own);
                }
                self.statements(inside, own, true);
            }
            word => self.statements(inside, scope, word == "["),
        }
    }

    fn function(&mut self, scope: Parent, name: usize) -> Parent {
        let text = self.word(name).trim_matches(['"', '\'', '-']);
        Some(self.outline.add(scope, text, NameRole::Function, self.offset(name)))
    }

    /// Reads an assignment at the start of `range`, if there is one, and returns where it ends.
    fn assignment(&mut self, range: Tokens, scope: Parent, is_inline: bool) -> Option<usize> {
        let before = self.word_before(range.start);
        if before == "." || (before == "type" && self.language == JavaScript) {
            return None;
        }
        let has_lists = matches!(self.language, Python | Lua) && !is_inline;
        let mut names = vec![self.assigned_name(range.start)?];
        let mut next = names[0].tokens.end;
        while has_lists && self.word(next) == "," && names.len() < MOST_STEPS {
            names.push(self.assigned_name(next + 1)?);
            next = names[names.len() - 1].tokens.end;
        }
        let sign = self.assignment_sign(range.start, next).filter(|&sign| sign < range.end)?;
        let end = self.value_end(sign + 1..range.end, has_lists, is_inline);
        let values = if has_lists { self.items(sign + 1..end) } else { Vec::new() };
        // Something that is not a plain name comes first in this list, as in `*rest, last = ...`.
        let is_partial = has_lists && matches!(before, "," | "*");
        for (index, name) in names.iter().enumerate() {
            let id = self.add_path(name, scope);
            if is_partial || (names.len() > 1 && names.len() != values.len()) {
                let span = self.offset(sign + 1).min(self.tokens[end - 1].span.end);
                self.outline.set(id, span..self.tokens[end - 1].span.end, Literal::Expression);
            } else if names.len() > 1 {
                self.value(values[index].clone(), id);
            } else if values.len() > 1 {
                for (index, item) in values.iter().enumerate() {
                    let at = self.offset(item.start);
                    let own = self.outline.add(Some(id), index, NameRole::Index, at);
                    self.value(item.clone(), own);
                }
            } else {
                self.value(sign + 1..end, id);
                self.note_type(name, sign, id);
            }
        }
        Some(end)
    }

    fn assigned_name(&self, start: usize) -> Option<AssignedName> {
        let mut path = vec![self.is(start, Name).then(|| self.word(start).to_owned())?];
        let mut next = start + 1;
        while path.len() < MOST_STEPS {
            match self.word(next) {
                "." if self.is(next + 1, Name) => path.push(self.word(next + 1).to_owned()),
                "[" if self.tokens[next].indent.is_none() => {
                    path.push(self.key(next..self.step(next))?);
                }
                _ => break,
            }
            next = if self.word(next) == "." { next + 2 } else { self.step(next) };
        }
        Some(AssignedName { path, tokens: start..next })
    }

    /// The `=` of the name from `start` to `next`, past its type or its accessors.
    fn assignment_sign(&self, start: usize, next: usize) -> Option<usize> {
        let before = self.word_before(start);
        let is_declared = match self.language {
            GdScript => matches!(before, "var" | "const" | "(" | ","),
            Python | JavaScript => {
                let modifiers = "const let var static readonly public private protected ( , ; { #";
                (self.tokens[start].indent.is_some() || modifiers.split(' ').any(|m| m == before))
                    && !matches!(
                        self.word(start),
                        "else" | "try" | "finally" | "except" | "default"
                    )
            }
            _ => false,
        };
        let sign = match (self.word(next), self.language) {
            (":=", GdScript) => return Some(next),
            // A property, and not the parameter of a lambda: its type comes first.
            ("=>", CSharp)
                if self.is(start.wrapping_sub(1), Name) || matches!(before, ">" | "]") =>
            {
                return Some(next);
            }
            ("{", CSharp) => self.step(next),
            ("<", Lua) => next + 3,
            (":", _) if is_declared => {
                let ends_type = |&at: &usize| {
                    matches!(self.word(at), "=" | ">=" | "," | ";" | ":" | ")" | "}")
                        || self.tokens[at].indent.is_some()
                };
                self.outermost(next + 1..self.tokens.len()).take(MOST_STEPS).find(ends_type)?
            }
            _ => next,
        };
        (self.word(sign) == "=").then_some(sign)
    }

    /// Where the value at the start of `range` ends. With `has_lists`, it runs past commas.
    fn value_end(&self, range: Tokens, has_lists: bool, is_inline: bool) -> usize {
        let is_operator = |at: usize| {
            let is_closer = matches!(self.word(at), ")" | "]" | "}" | "++" | "--");
            (self.is(at, Symbol) && !is_closer) || matches!(self.word(at), "and" | "or" | "not")
        };
        let ends_value = |&at: &usize| {
            let starts_line = self.tokens[at].indent.is_some();
            let follows_value = at > range.start && !is_operator(at - 1);
            match (self.word(at), self.language) {
                (";", _) | (":", GdScript) => true,
                (",", _) => !has_lists,
                (_, CSharp) => false,
                (_, Python | GdScript) => starts_line && !is_inline,
                ("and" | "or", Lua) => false,
                (_, Lua) => follows_value && self.is(at, Name),
                ("as" | "satisfies" | "in" | "instanceof", _) => false,
                ("@" | "#" | "++" | "--", _) => starts_line && follows_value,
                _ => starts_line && follows_value && !self.is(at, Symbol),
            }
        };
        self.outermost(range.clone()).find(ends_value).unwrap_or(range.end)
    }

    fn add_path(&mut self, name: &AssignedName, scope: Parent) -> usize {
        let at = self.offset(name.tokens.start);
        let receivers =
            name.path.iter().take_while(|part| RECEIVERS.contains(&part.as_str())).count();
        let mut parent = scope;
        for (index, part) in name.path.iter().enumerate() {
            let role = if index < receivers { NameRole::Scope } else { NameRole::Key };
            parent = Some(self.outline.add(parent, part, role, at));
        }
        self.outline.names.len() - 1
    }

    /// Notes the type that a number, or a list of them, is declared to have.
    fn note_type(&mut self, name: &AssignedName, sign: usize, id: usize) {
        let words: Vec<_> = match self.language {
            CSharp => {
                let before = (0..name.tokens.start).rev().take(4).map(|at| self.word(at));
                before.take_while(|word| !matches!(*word, ";" | "{" | "}" | "," | "(")).collect()
            }
            GdScript => (name.tokens.end..=sign).map(|at| self.word(at)).collect(),
            _ => return,
        };
        let is_inferred = words == [":="] && self.word_before(name.tokens.start) == "var";
        let declared = words.iter().find_map(|word| match *word {
            "float" if self.language == CSharp => Some((DeclaredType::Float, "f")),
            "float" | "double" => Some((DeclaredType::Float, "")),
            "decimal" => Some((DeclaredType::Float, "m")),
            "int" if self.language == GdScript => Some((DeclaredType::Integer, "")),
            _ => is_inferred.then_some((DeclaredType::Integer, "")),
        });
        let Some(declared) = declared else { return };
        for (own, name) in self.outline.names.iter_mut().enumerate().skip(id) {
            let is_typed = own == id || (name.parent == Some(id) && !is_inferred);
            if let (Literal::Number(_, style), true) = (&mut name.content, is_typed) {
                (style.declared, style.fraction_suffix) = declared;
            }
        }
    }
}
