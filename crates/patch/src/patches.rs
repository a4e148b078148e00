//! All the knobs that lie in a game's files, and those files' bytes for a setting.

use std::collections::BTreeMap;
use std::ops::Range;

use sweepgate_core::{KnobValues, Value};

use crate::site::SiteValue;
use crate::{KnobSite, PatchFile};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patches {
    files: Vec<PatchFile>,
    /// Each with its position in `files`.
    knobs: BTreeMap<String, (usize, KnobSite)>,
    seed: Option<(usize, KnobSite)>,
}

/// What a setting does to one value.
struct ValueEdit<'a> {
    place: &'a SiteValue,
    knob: &'a str,
    value: Option<&'a Value>,
    factor: f64,
}

impl Patches {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn files(&self) -> &[PatchFile] {
        &self.files
    }

    pub fn knobs(&self) -> impl Iterator<Item = (&str, &PatchFile, &KnobSite)> {
        self.knobs.iter().map(|(name, (file, site))| (name.as_str(), &self.files[*file], site))
    }

    pub fn has_knob(&self, name: &str) -> bool {
        self.knobs.contains_key(name)
    }

    /// The file that the seed is written into.
    pub fn seed_file(&self) -> Option<&PatchFile> {
        self.seed.as_ref().map(|(file, _)| &self.files[*file])
    }

    /// `site` was found in `file`. Knobs may share a number, if at most one of them is no multiplier.
    pub fn add_knob(&mut self, name: &str, file: &PatchFile, site: KnobSite) -> Result<(), String> {
        let index = self.admit(file, &site)?;
        self.knobs.insert(name.to_owned(), (index, site));
        Ok(())
    }

    pub fn set_seed(&mut self, file: &PatchFile, site: KnobSite) -> Result<(), String> {
        let place = &site.values[0];
        place.text_for_seed(0).map_err(|why| file.error_at(place.span.start, &why))?;
        let multipliers = self.knobs().filter(|(_, own, _)| own.name() == file.name());
        for (name, _, other) in multipliers.filter(|(.., other)| other.scales) {
            if other.values.contains(place) {
                return Err(file.error_at(place.span.start, &format!("`{name}` changes this too")));
            }
        }
        self.seed = Some((self.admit(file, &site)?, site));
        Ok(())
    }

    /// Fails as [`render`](Self::render) would on a value that cannot be written, but quickly.
    pub fn check(&self, setting: &KnobValues) -> Result<(), String> {
        (0..self.files.len()).try_for_each(|file| self.edits(file, setting, None).map(drop))
    }

    /// The bytes of each of [`files`](Self::files). A number is set first, and then multiplied.
    /// Knobs that `setting` lacks keep their values, and so does the seed if there is none.
    pub fn render(&self, setting: &KnobValues, seed: Option<u64>) -> Result<Vec<Vec<u8>>, String> {
        let render =
            |(index, file): (usize, &PatchFile)| file.edited(&self.edits(index, setting, seed)?);
        self.files.iter().enumerate().map(render).collect()
    }

    fn edits(
        &self,
        index: usize,
        setting: &KnobValues,
        seed: Option<u64>,
    ) -> Result<Vec<(Range<usize>, String)>, String> {
        let file = &self.files[index];
        let fail = |place: &SiteValue, knob: &str, why: &str| {
            file.error_at(place.span.start, &format!("cannot set `{knob}`: {why}"))
        };
        let mut by_start = BTreeMap::new();
        for (knob, (_, site)) in self.knobs.iter().filter(|(_, (own, _))| *own == index) {
            let Some(value) = setting.get(knob) else { continue };
            for place in &site.values {
                let unchanged = ValueEdit { place, knob, value: None, factor: 1.0 };
                let edit = by_start.entry(place.span.start).or_insert(unchanged);
                match value {
                    _ if !site.scales => (edit.knob, edit.value) = (knob, Some(value)),
                    Value::Number(factor) => edit.factor *= factor,
                    _ => return Err(fail(place, knob, &format!("`{value}` is no multiplier"))),
                }
            }
        }
        let mut edits = Vec::new();
        for ValueEdit { place, knob, value, factor } in by_start.into_values() {
            let text = place.text_for(value, factor).map_err(|why| fail(place, knob, &why))?;
            let Some(text) = text else { continue };
            // `--` starts a comment in Lua, and decrements elsewhere.
            if text.starts_with('-') && file.text[..place.span.start].ends_with('-') {
                return Err(fail(place, knob, &format!("{text} would follow a minus sign")));
            }
            edits.push((place.span.clone(), text));
        }
        if let Some(((_, site), seed)) = self.seed.as_ref().filter(|s| s.0 == index).zip(seed) {
            let place = &site.values[0];
            let text = place.text_for_seed(seed).map_err(|why| fail(place, "seed", &why))?;
            edits.push((place.span.clone(), text));
            edits.sort_by_key(|(span, _)| span.start);
        }
        Ok(edits)
    }

    /// Returns the file's position, unless another site has a claim to the same bytes.
    fn admit(&mut self, file: &PatchFile, site: &KnobSite) -> Result<usize, String> {
        let Some(index) = self.files.iter().position(|own| own.name() == file.name()) else {
            self.files.push(file.clone());
            return Ok(self.files.len() - 1);
        };
        let knobs = self.knobs.iter().map(|(name, place)| (name.as_str(), place, true));
        let others = knobs.chain(self.seed.iter().map(|place| ("seed", place, false)));
        for (name, (_, other), is_knob) in others.filter(|(_, (own, _), _)| *own == index) {
            let may_share = is_knob && (site.scales || other.scales);
            for SiteValue { span, .. } in &site.values {
                let next = other.values.partition_point(|value| value.span.end <= span.start);
                let met = other.values.get(next).filter(|value| value.span.start < span.end);
                if met.is_some_and(|value| !may_share || value.span != *span) {
                    return Err(file.error_at(span.start, &format!("`{name}` changes this too")));
                }
            }
        }
        Ok(index)
    }
}
