//! What is assigned: a literal, a table or a list of them, a call with some, or an expression.

use super::Language::{CSharp, JavaScript, Lua};
use super::lexer::CodeTokenKind::{Name, Number, Text};
use super::strings::StringLiteral;
use super::{CodeReader, Tokens};
use crate::number::DeclaredType;
use crate::outline::{Literal, MOST_DEPTH, NameRole, Parent};

impl CodeReader<'_> {
    /// Reads `range` as the value of the name `id`.
    pub(super) fn value(&mut self, range: Tokens, id: usize) {
        let range = self.without_wrapping(range);
        let start = self.offset(range.start);
        if range.is_empty() {
            return self.outline.set(id, start..start, Literal::Empty);
        }
        let span = start..self.tokens[range.end - 1].span.end;
        if let Some((kept, literal)) = self.literal(&range) {
            return self.outline.set(id, start + kept..span.end, literal);
        }
        let is_group = self.inside(range.start).is_some() && self.step(range.start) == range.end;
        let content = if is_group { Literal::Group } else { Literal::Expression };
        self.outline.set(id, span, content);
        if self.depth == MOST_DEPTH {
            return;
        }
        self.depth += 1;
        if !self.collection(range.clone(), Some(id)) {
            // A function, perhaps, whose own assignments are named after it.
            let name = &self.outline.names[id];
            let (parent, text) = (name.parent, name.text.clone());
            self.outline.set(id, self.outline.names[id].span.clone(), Literal::Expression);
            let scope = self.outline.add(parent, text, NameRole::Function, start);
            self.statements(range, Some(scope), true);
        }
        self.depth -= 1;
    }

    /// Adds the members of a table, a list or a call to `parent`. False if `range` is none of them.
    pub(super) fn collection(&mut self, range: Tokens, parent: Parent) -> bool {
        let outermost: Vec<_> = self.outermost(range.clone()).collect();
        let is_bracket = |at: usize| self.inside(at).is_some() && !self.is(at, Name);
        let is_callee = |&at: &usize| match self.word(at) {
            "function" | "func" | "lambda" | "class" | "switch" | "if" | "not" | "and" | "or" => {
                false
            }
            "." | "<" => true,
            "[" => at > range.start && self.step(at) < range.end,
            _ => self.is(at, Name),
        };
        let brackets = &outermost[outermost.iter().take_while(|at| is_callee(at)).count()..];
        let is_known = match *brackets {
            // After a name, square brackets look something up.
            [only] => is_bracket(only) && (only == range.start || self.word(only) != "["),
            [arguments, members] => {
                self.word(range.start) == "new"
                    && (self.word(arguments), self.word(members)) == ("(", "{")
            }
            _ => false,
        };
        if !is_known {
            return false;
        }
        let callee = &self.text[self.offset(range.start)..self.offset(brackets[0])];
        for &bracket in brackets {
            let items = self.items(self.inside(bracket).unwrap_or_default());
            let is_call = bracket > range.start && self.word(bracket) == "(";
            match &items[..] {
                // `Object.freeze({...})` and `Array[int]([...])` stand for what they wrap.
                [only] if is_call && self.is_table_or_list(only) && self.depth < MOST_DEPTH => {
                    self.depth += 1;
                    self.collection(self.without_wrapping(only.clone()), parent);
                    self.depth -= 1;
                }
                _ => self.members(&items, parent, callee),
            }
        }
        true
    }

    fn members(&mut self, items: &[Tokens], parent: Parent, callee: &str) {
        let mut index = usize::from(self.language == Lua && callee.is_empty());
        let has_pairs =
            self.language == CSharp && (callee.contains("Dictionary") || callee.trim() == "new");
        for item in items.iter().filter(|item| !item.is_empty()) {
            let at = self.offset(item.start);
            let pair = || self.dictionary_pair(item).filter(|_| has_pairs);
            if let Some((key, value)) = self.keyed(item).or_else(pair) {
                let id = self.outline.add(parent, key, NameRole::Key, at);
                self.value(value, id);
                continue;
            }
            let is_method = self.language == JavaScript
                && self.word(item.end - 1) == "}"
                && self.word_before(self.outermost(item.clone()).last().unwrap_or(0)) == ")";
            if is_method {
                self.statements(item.clone(), parent, true);
                index += 1;
                continue;
            }
            let id = self.outline.add(parent, index, NameRole::Index, at);
            if callee.contains("Vector") {
                self.outline.names[id].alias = ["x", "y", "z", "w"].get(index).map(|&a| a.into());
            }
            index += 1;
            self.value(item.clone(), id);
        }
    }

    /// `key: value` or `key = value`.
    fn keyed(&self, item: &Tokens) -> Option<(String, Tokens)> {
        let is_separator =
            |&at: &usize| self.word(at) == "=" || (self.word(at) == ":" && self.language != Lua);
        let separator = self.outermost(item.clone()).find(is_separator)?;
        Some((self.key(item.start..separator)?, separator + 1..item.end))
    }

    /// C#'s `{ "boss", 100 }`.
    fn dictionary_pair(&self, item: &Tokens) -> Option<(String, Tokens)> {
        let inside = self.inside(item.start).filter(|_| self.word(item.start) == "{")?;
        let [key, value] = <[Tokens; 2]>::try_from(self.items(inside)).ok()?;
        Some((self.key(key)?, value))
    }

    /// A name, a string or a number, perhaps in square brackets. Of `Kind.BOSS`, the last name.
    pub(super) fn key(&self, range: Tokens) -> Option<String> {
        let is_bracketed = self.word(range.start) == "[" && self.step(range.start) == range.end;
        let range = if is_bracketed { self.inside(range.start)? } else { range };
        let is_dotted = range.clone().enumerate().all(|(index, at)| match index % 2 {
            0 => self.is(at, Name),
            _ => self.word(at) == ".",
        });
        match self.literal(&range) {
            _ if is_dotted && range.len() % 2 == 1 => Some(self.word(range.end - 1).to_owned()),
            Some((_, literal)) => literal.value().map(|value| value.to_string()),
            None => None,
        }
    }

    /// A single literal, and how many bytes at its start must stay when it is replaced.
    fn literal(&self, range: &Tokens) -> Option<(usize, Literal)> {
        let last = range.clone().last()?;
        let is_signed = range.len() == 2 && matches!(self.word(range.start), "-" | "+");
        if self.is(last, Number) && (range.len() == 1 || is_signed) {
            let sign = if is_signed { self.word(range.start) } else { "" };
            let mut literal = Literal::number(&format!("{sign}{}", self.word(last)))?;
            if let (Literal::Number(_, style), CSharp) = (&mut literal, self.language) {
                (style.declared, style.fraction_suffix) = (DeclaredType::Integer, "f");
            }
            return Some((0, literal));
        }
        match self.word(last) {
            _ if range.len() > 1 => None,
            "null" | "None" | "nil" | "undefined" => Some((0, Literal::Empty)),
            word if self.is(last, Text) => {
                Some(StringLiteral::at(word, self.language)?.literal(self.language))
            }
            word => Some((0, Literal::boolean(word)?)),
        }
    }

    fn is_table_or_list(&self, range: &Tokens) -> bool {
        let range = self.without_wrapping(range.clone());
        matches!(self.word(range.start), "{" | "[") && self.step(range.start) == range.end
    }

    /// Without parentheses around it, and without TypeScript's `as const` or `satisfies T`.
    fn without_wrapping(&self, mut range: Tokens) -> Tokens {
        for _ in 0..MOST_DEPTH {
            let is_cast = |&at: &usize| {
                self.language == JavaScript && matches!(self.word(at), "as" | "satisfies")
            };
            let is_type = |at: usize| self.is(at, Name) || "<.[{|".contains(self.word(at));
            let cast = self.outermost(range.clone()).skip(1).take(2).find(is_cast);
            let cast = cast.filter(|&at| self.outermost(at..range.end).all(is_type));
            range.end = cast.unwrap_or(range.end);
            let is_wrapped = self.word(range.start) == "(" && self.step(range.start) == range.end;
            match self.inside(range.start).filter(|_| is_wrapped) {
                Some(inside) if self.items(inside.clone()) == [inside.clone()] => range = inside,
                _ => break,
            }
        }
        range
    }
}
