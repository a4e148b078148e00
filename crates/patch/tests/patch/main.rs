//! Finding and replacing values, through the crate's public API.

mod code;
mod data;
mod errors;
mod properties;

use sweepgate_core::Value;
use sweepgate_patch::{Locator, PatchFile, Patches};

fn file(name: &str, text: &str) -> PatchFile {
    PatchFile::new(name, text.into()).unwrap()
}

/// `at=value` for each listed number, after checking that `at` finds that number again.
fn listed(name: &str, text: &str) -> String {
    let file = file(name, text);
    let one = |number: &sweepgate_patch::ListedNumber| {
        let site = file.locate(Locator::At(&number.at), false).unwrap();
        assert_eq!((site.default(), site.line()), (number.value.into(), number.line));
        format!("{}={}", number.at, number.value)
    };
    file.numbers().unwrap().iter().map(one).collect::<Vec<_>>().join(" ")
}

fn patched(
    file: &PatchFile,
    locator: Locator,
    scales: bool,
    value: Value,
) -> Result<Vec<u8>, String> {
    let mut patches = Patches::default();
    patches.add_knob("k", file, file.locate(locator, scales)?)?;
    Ok(patches.render(&[("k".to_owned(), value)].into(), None)?.remove(0))
}

fn try_set(name: &str, text: &str, at: &str, value: impl Into<Value>) -> Result<String, String> {
    let bytes = patched(&file(name, text), Locator::At(at), false, value.into())?;
    Ok(String::from_utf8(bytes).unwrap())
}

fn set(name: &str, text: &str, at: &str, value: impl Into<Value>) -> String {
    try_set(name, text, at, value).unwrap()
}
