//! The knobs that a spec may set, and how set values become what the game is given.

use sweepgate_core::text::{did_you_mean, list};
use sweepgate_core::{KnobInfo, KnobKind, KnobValues, MAX_EXACT_INTEGER, Value};

use crate::Expr;
use crate::scalar::{read_number, read_switch, tidy};

#[derive(Clone, Debug, Default)]
pub struct KnobSpace {
    /// The game's knobs, then the linked ones.
    pub declared: Vec<KnobInfo>,
    /// Whether any other name is a knob too, as for a command without a registry.
    pub open: bool,
    pub links: Vec<Link>,
}

/// A knob made by `linked:`, which drives several of the game's.
#[derive(Clone, Debug)]
pub struct Link {
    pub name: String,
    pub drives: Vec<(String, Expr)>,
}

impl KnobSpace {
    pub fn get(&self, name: &str) -> Option<&KnobInfo> {
        self.declared.iter().find(|knob| knob.name == name)
    }

    /// The knob called `name`, or advice for somebody who misspelt it.
    pub fn find(&self, name: &str) -> Result<KnobInfo, String> {
        let names = self.declared.iter().map(|knob| &knob.name);
        match self.get(name) {
            Some(knob) => Ok(knob.clone()),
            None if self.open => Ok(KnobInfo::new(name, KnobKind::Any)),
            None if self.declared.is_empty() => Err("there are no knobs to set here".to_owned()),
            None => Err(did_you_mean(name, names.clone())
                .unwrap_or_else(|| format!("the knobs are {}", list(names)))),
        }
    }

    /// Empty for a knob that has none, or that is not declared.
    pub fn unit(&self, name: &str) -> String {
        self.get(name).map(|knob| knob.unit.clone()).unwrap_or_default()
    }

    pub fn is_linked(&self, name: &str) -> bool {
        self.links.iter().any(|link| link.name == name)
    }

    /// Every knob's value: defaults, then `set`, then what linked knobs drive.
    pub fn resolve(&self, set: &KnobValues) -> Result<KnobValues, String> {
        let defaults =
            self.declared.iter().filter_map(|k| Some((k.name.clone(), k.default.clone()?)));
        let mut values: KnobValues = defaults.collect();
        values.extend(set.clone());
        for link in self.links.iter().filter(|link| set.contains_key(&link.name)) {
            let before = values.clone();
            for (name, expr) in &link.drives {
                if let Some((first, _)) = self.driver(set, name)
                    && first.name != link.name
                    && !expr.mentions(name)
                {
                    return Err(format!(
                        "`{}` and `{}` both drive `{name}`; let the later build on it, as in \
                         `{name}: {name} * {1}`",
                        first.name, link.name
                    ));
                }
                let knob = self.find(name)?;
                let value = match expr.evaluate(&before)? {
                    Value::Number(n) if knob.kind == KnobKind::Integer => n.round().into(),
                    Value::Number(number) => tidy(number).into(),
                    other => other,
                };
                knob.check(&value)
                    .map_err(|why| format!("at {}={}, {why}", link.name, set[&link.name]))?;
                values.insert(name.clone(), value);
            }
        }
        Ok(values)
    }

    /// Whether `name` is given a value by `set`, directly or through a linked knob.
    pub fn is_set(&self, set: &KnobValues, name: &str) -> bool {
        set.contains_key(name) || self.driver(set, name).is_some()
    }

    /// The linked knob in `set` that would overwrite a value given to `name`.
    pub fn overrider(&self, set: &KnobValues, name: &str) -> Option<&str> {
        let (link, expr) = self.driver(set, name)?;
        (!expr.mentions(name)).then_some(&link.name)
    }

    fn driver(&self, set: &KnobValues, name: &str) -> Option<(&Link, &Expr)> {
        self.links.iter().filter(|link| set.contains_key(&link.name)).find_map(|link| {
            link.drives.iter().find(|(driven, _)| driven == name).map(|(_, expr)| (link, expr))
        })
    }
}

/// Reads a knob's value from its text, by the knob's type. Quoted text is never a number.
pub(crate) fn read_value(knob: &KnobInfo, text: &str, quoted: bool) -> Result<Value, String> {
    let value = match &knob.kind {
        KnobKind::Text | KnobKind::Choice(_) => text.into(),
        KnobKind::Bool => read_switch(text).map_or(text.into(), Value::Bool),
        KnobKind::Any if quoted => text.into(),
        KnobKind::Any => infer_value(text)?,
        KnobKind::Number | KnobKind::Integer => {
            read_number(text).map_or(text.into(), Value::Number)
        }
    };
    knob.check(&value).map(|()| value)
}

/// The value of unquoted text whose type nobody declared. `on` and `no` stay text.
pub(crate) fn infer_value(text: &str) -> Result<Value, String> {
    let is_integer = text.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit());
    match (text, read_number(text)) {
        ("true" | "True" | "TRUE", _) => Ok(true.into()),
        ("false" | "False" | "FALSE", _) => Ok(false.into()),
        (_, Some(number)) if !number.is_finite() => Err(format!("`{text}` is not a finite number")),
        // As a number it would lose digits on its way to the game.
        (_, Some(number)) if is_integer && number.abs() >= MAX_EXACT_INTEGER => Ok(text.into()),
        (_, number) => Ok(number.map_or(text.into(), Value::Number)),
    }
}
