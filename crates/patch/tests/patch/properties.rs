use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sweepgate_core::Value;
use sweepgate_patch::{Locator, PatchFile};

use crate::{file, listed, patched, try_set};

const EXTENSIONS: [&str; 13] =
    ["json", "yaml", "asset", "toml", "ini", "cfg", "tscn", "csv", "gd", "cs", "py", "ts", "lua"];

/// A file of each format in which `a.x` is `VALUE`.
const SAMPLES: [(&str, &str); 11] = [
    ("a.json", "{\"a\": {\"x\": VALUE}}"),
    ("a.yaml", "a: {x: VALUE}"),
    ("a.toml", "[a]\nx = VALUE\n"),
    ("a.ini", "[a]\nx = VALUE\n"),
    ("a.tres", "[resource]\na = {\"x\": VALUE}\n"),
    ("a.csv", "name,x\na,VALUE\n"),
    ("a.gd", "const a = {x = VALUE}\n"),
    ("a.cs", "class a { var x = VALUE; }"),
    ("a.py", "a = dict(x=VALUE)\n"),
    ("a.ts", "const a = {x: VALUE} as const\n"),
    ("a.lua", "local a = {x = VALUE}\n"),
];

fn fragments() -> impl Strategy<Value = String> {
    const PIECES: &str = "a~b~é~1~2.5~-~ = ~=~:~: ~,~;~.~(~)~[~]~{~}~\"~'~`~${~\\~\n~\r\n~\t~ ~#~//~/*~\
        /~--~[[~<~>~=>~class ~def ~func ~function ~ end ~var ~new ~for ~ as ~self.~*~&~@~$~---~- ";
    let piece = proptest::sample::select(PIECES.split('~').collect::<Vec<_>>());
    proptest::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

fn value_in(name: &str, text: &str) -> Value {
    file(name, text).locate(Locator::At("a.x"), false).unwrap().default()
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 500,
        ..Config::default()
    })]

    #[test]
    fn any_text_is_read_or_refused_and_its_numbers_are_found_again(text in fragments()) {
        for name in EXTENSIONS.map(|extension| format!("a.{extension}")) {
            let file = file(&name, &text);
            let _ = file.locate(Locator::At("a"), false);
            let Ok(numbers) = file.numbers() else { continue };
            listed(&name, &text);
            for number in numbers {
                let same = patched(&file, Locator::At(&number.at), false, number.value.into());
                prop_assert_eq!(same.unwrap(), text.as_bytes());
            }
        }
    }

    #[test]
    fn a_number_reads_back_exactly(
        old in proptest::sample::select(vec!["7", "0.50", "1e3", "-2.5E+2"]),
        new in prop_oneof![-1e9..1e9_f64, -1e-6..1e-6_f64, (-99..99_i32).prop_map(f64::from)],
    ) {
        for (name, sample) in SAMPLES {
            let text = try_set(name, &sample.replace("VALUE", old), "a.x", new).unwrap();
            prop_assert_eq!(value_in(name, &text), Value::Number(new), "{}", text);
        }
    }

    #[test]
    fn a_label_reads_back_exactly_or_is_refused(label in fragments()) {
        let label = format!("x{label}");
        for (name, sample) in SAMPLES {
            match try_set(name, &sample.replace("VALUE", "\"old\""), "a.x", label.as_str()) {
                Ok(text) => prop_assert_eq!(value_in(name, &text), label.as_str().into()),
                Err(_) => prop_assert_eq!(name, "a.ini"),
            }
        }
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let depth = 5_000;
    for (open, close) in [("[", "]"), ("{a:", "}"), ("f(", ")"), ("a = ", ""), ("`${", "}`")] {
        let text = format!("x = {}1{}", open.repeat(depth), close.repeat(depth));
        for extension in EXTENSIONS {
            for text in [&text[..], &text[4..]] {
                let file = PatchFile::new(&format!("a.{extension}"), text.into()).unwrap();
                assert!(file.locate(Locator::At("y"), false).is_err());
            }
        }
    }
}
