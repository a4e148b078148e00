//! Which results folder a spec uses.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use sweepgate_core::text::{file_stem, is_device_name, with_slashes};

use crate::cli::OutArgs;

/// `--out`, or else `results/NAME`. If that belongs to a spec of the same name in another folder,
/// it is `results/NAME-FOLDER`.
pub(crate) fn out_dir(out: &OutArgs, name: &str, spec: &Path) -> PathBuf {
    if let Some(dir) = &out.out {
        return dir.clone();
    }
    let usual = Path::new("results").join(folder_name(name));
    let folder = with_slashes(&from_here(spec).parent().unwrap_or(spec).to_string_lossy());
    let folder = if folder.is_empty() { "here".to_owned() } else { folder.replace('/', "-") };
    let own = Path::new("results").join(folder_name(&format!("{name}-{folder}")));
    let is_beside = |owner: PathBuf| from_here(&owner).parent() == from_here(spec).parent();
    let is_taken = owner_of(&usual).map(is_beside) == Some(false);
    if is_taken || owner_of(&own).is_some_and(|owner| from_here(&owner) == from_here(spec)) {
        own
    } else {
        usual
    }
}

/// The one spelling of a spec's path: from the working folder if it lies inside it.
pub(crate) fn from_here(spec: &Path) -> PathBuf {
    let real = |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or_default();
    // A spec that is a link still belongs to the game beside the link.
    let folder = real(spec.parent().unwrap_or(spec));
    let folder = folder.strip_prefix(real(Path::new(""))).unwrap_or(&folder);
    folder.join(spec.file_name().unwrap_or_default())
}

/// The spec that last wrote to `dir`, if it still exists.
fn owner_of(dir: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct FolderOwner {
        spec: Option<PathBuf>,
        command: Vec<PathBuf>,
    }
    let FolderOwner { spec, command } =
        serde_json::from_slice(&std::fs::read(dir.join("manifest.json")).ok()?).ok()?;
    let is_yaml = |word: &PathBuf| word.extension().is_some_and(|e| e == "yaml" || e == "yml");
    spec.or_else(|| command.into_iter().find(is_yaml)).filter(|spec| spec.is_file())
}

fn folder_name(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
    let is_safe =
        name.len() <= 100 && name.chars().all(is_plain) && name.trim_matches(['.', ' ']) == name;
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_device = cfg!(windows) && is_device_name(&stem);
    if is_safe && !is_device { name.to_owned() } else { file_stem(name) }
}
