//! Turns paths into the user's folder into paths into its copy.

use std::path::{Path, PathBuf, is_separator};

use super::files::absolute;

#[derive(Clone, Debug)]
pub(super) struct Relocation {
    original: PathBuf,
    pub copy: PathBuf,
    /// The temporary folder, if it lies in the user's. What is in it is no part of the game.
    temporary: Option<PathBuf>,
}

impl Relocation {
    pub fn new(original: &Path, copy: PathBuf) -> Self {
        let temporary =
            absolute(&std::env::temp_dir()).ok().filter(|dir| dir.starts_with(original));
        Self { original: original.to_owned(), copy, temporary }
    }

    /// The same place in the copy, however the way to the user's folder is spelt. A path that ends
    /// outside that folder stays as it is.
    pub fn path(&self, path: &Path) -> PathBuf {
        self.inside(path).map_or_else(|| path.to_owned(), |rest| self.copy.join(rest))
    }

    /// An argument or a variable, with each absolute path in it relocated.
    pub fn text(&self, text: &str) -> String {
        let list_separator = if cfg!(windows) { ';' } else { ':' };
        let one = |piece: &str| {
            let path = piece.trim_end_matches(['=', list_separator]);
            match self.inside(Path::new(path)) {
                Some(rest) if rest.as_os_str().is_empty() && !path.ends_with(is_separator) => {
                    format!("{}{}", self.copy.display(), &piece[path.len()..])
                }
                Some(rest) => format!("{}{}", self.copy.join(rest).display(), &piece[path.len()..]),
                None => self.within_script(piece),
            }
        };
        text.split_inclusive(['=', list_separator]).map(one).collect()
    }

    /// For text such as `cd /games/mine && ./bot`.
    fn within_script(&self, text: &str) -> String {
        let original = self.original.to_string_lossy();
        let is_boundary = |c: char| c.is_whitespace() || "\"';,()<>|&".contains(c);
        let (mut relocated, mut done) = (String::new(), 0);
        for (start, _) in text.match_indices(&*original) {
            let (before, after) = (&text[..start], &text[start + original.len()..]);
            let rest = after.split(is_boundary).next().unwrap_or_default();
            let is_whole = before.chars().next_back().is_none_or(is_boundary)
                && rest.chars().next().is_none_or(is_separator);
            if is_whole && self.inside(Path::new(&format!("{original}{rest}"))).is_some() {
                relocated += &format!("{}{}", &text[done..start], self.copy.display());
                done = start + original.len();
            }
        }
        relocated + &text[done..]
    }

    /// The part of an absolute path below the user's folder. Links below it are not followed, since
    /// the copy has them too.
    fn inside<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let leads_to = |folder: &Path| {
            let mut places = path.ancestors().filter(|place| place.is_absolute());
            places.find(|place| absolute(place).is_ok_and(|real| real == folder))
        };
        let rest = path.strip_prefix(leads_to(&self.original)?).ok()?;
        let is_temporary = self.temporary.as_deref().and_then(leads_to).is_some();
        (!is_temporary && !rest.starts_with("..")).then_some(rest)
    }
}
