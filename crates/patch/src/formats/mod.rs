//! One reader a format, chosen by the file's extension.

mod csv;
mod ini;
mod json;
mod toml;
mod yaml;

use crate::code::{self, Language};
use crate::outline::Outline;
use ini::IniDialect;

#[derive(Clone, Copy)]
enum FileFormat {
    Json,
    Yaml,
    Unity,
    Toml,
    Ini(IniDialect),
    Csv,
    Code(Language),
}

/// Whether `at` can name values in a file of this name.
pub fn is_known_format(name: &str) -> bool {
    format_of(name).is_some()
}

/// An error has its offset, unless it is about the whole file.
pub(crate) fn read(name: &str, text: &str) -> Result<Outline, (Option<usize>, String)> {
    let Some(format) = format_of(name) else {
        return Err((None, "`at` does not know this kind of file; use `pattern`".to_owned()));
    };
    let outline = match format {
        FileFormat::Json => json::read(text),
        FileFormat::Yaml => yaml::read(text),
        FileFormat::Unity => yaml::read_unity(text),
        FileFormat::Toml => toml::read(text),
        FileFormat::Ini(dialect) => ini::read(text, dialect),
        FileFormat::Csv => Ok(csv::read(text)),
        FileFormat::Code(language) => Ok(code::read(text, language)),
    };
    outline.map_err(|(at, why)| (Some(at), why))
}

fn format_of(name: &str) -> Option<FileFormat> {
    Some(match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "json" | "jsonc" | "json5" => FileFormat::Json,
        "yaml" | "yml" => FileFormat::Yaml,
        "asset" | "prefab" | "unity" => FileFormat::Unity,
        "toml" => FileFormat::Toml,
        "ini" | "conf" | "properties" => FileFormat::Ini(IniDialect::Plain),
        "cfg" => FileFormat::Ini(IniDialect::Either),
        "tres" | "tscn" | "godot" => FileFormat::Ini(IniDialect::Godot),
        "csv" | "tsv" => FileFormat::Csv,
        "gd" => FileFormat::Code(Language::GdScript),
        "cs" => FileFormat::Code(Language::CSharp),
        "py" => FileFormat::Code(Language::Python),
        "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => {
            FileFormat::Code(Language::JavaScript)
        }
        "lua" => FileFormat::Code(Language::Lua),
        _ => return None,
    })
}
