use sweepgate_patch::{Locator, PatchFile, Patches};

use crate::{file, patched, try_set};

#[test]
fn a_bad_address_or_value_is_refused_with_its_place() {
    let json = "{\"boss\": {\"hp\": 1},\n\"bat\": {\"hp\": 2}}";
    for (name, text, at, expected) in [
        (
            "a.json",
            json,
            "boss.hpp",
            "a.json: nothing is at `boss.hpp`; the nearest are `boss.hp` (line 1), `bat.hp` (line 2)",
        ),
        (
            "a.json",
            json,
            "*.hp",
            "fits 2 values: `boss.hp` (line 1), `bat.hp` (line 2); name one, or multiply",
        ),
        (
            "a.json",
            json,
            "bat",
            "a.json:2: `bat` is a list or a table, not one value; it holds `bat.hp` (line 2)",
        ),
        ("a.json", json, "bat..hp", "is not a path"),
        ("a.json", "{\n\"a\": }", "a", "a.json:2: it is not JSON"),
        ("a.yaml", "a: 1\nb: c: d", "a", "a.yaml:2: it is not YAML"),
        ("a.toml", "a = 1\nb = ", "a", "a.toml:2: it is not TOML"),
        ("a.tres", "a = 1\nb = [1,\n", "a", "a.tres:2: this `[` is never closed"),
        ("a.py", "HP = 1\nHP = 2", "HP", "fits 2 values: `HP` (line 1), `HP` (line 2)"),
        ("a.gd", "\nconst HP = 2 * BASE", "HP", "a.gd:2: `HP` is the expression `2 * BASE`"),
        ("a.js", "const n = 0x10", "n", "a.js:1: cannot set `k`: it takes only whole numbers"),
        ("a.js", "const on = true", "on", "it is true or false, not `1.5`"),
        ("a.rb", "HP = 1", "HP", "use `pattern`"),
    ] {
        let error = try_set(name, text, at, 1.5).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_label_is_refused_where_it_would_not_stay_text() {
    for (name, text, at, label, expected) in [
        ("a.py", "x = 1", "x", "exit()", "a.py:1: cannot set `k`: it is a number"),
        ("a.ini", "x = a", "x", "b\ny = 2", "no escapes"),
        ("a.csv", "n,a\nx,b", "x.a", "=1+1", "formula"),
    ] {
        let error = try_set(name, text, at, label).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_bad_pattern_is_refused_with_its_place() {
    let file = file("a.txt", "a = 1.5\nb = 9-2\nm = x\n");
    for (pattern, value, expected) in [
        ("c = (.)", 1.0.into(), "matches nothing"),
        ("= ([0-9])", 1.0.into(), "matches 2 times: line 1, line 2"),
        ("a = ([0-9]+)", 1.0.into(), "a.txt:1: the pattern's group holds `1`, which is only part"),
        ("a = [0-9]+", 1.0.into(), "needs one group"),
        ("a = (", 1.0.into(), "unclosed group"),
        ("-([0-9])", (-1.0).into(), "a.txt:2: cannot set `k`: -1 would follow a minus sign"),
        ("m = (.*)", "y; z".into(), "the quoting at this place is unknown"),
    ] {
        let error = patched(&file, Locator::Pattern(pattern), false, value).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_multiplier_does_not_pass_over_an_expression() {
    let file = file("a.js", "const E = {\n a: {hp: 1},\n b: {hp: BASE} }");
    let error = file.locate(Locator::At("E.*.hp"), true).unwrap_err();
    assert!(error.starts_with("a.js:3: `E.b.hp` is the expression `BASE`"), "{error}");
}

#[test]
fn a_number_with_grouped_digits_is_neither_misread_nor_passed_over() {
    for text in ["n;a;b\nx;1.200;0,5\n", "n,a,b\nx,\"1,200\",0.5\n"] {
        let error = file("a.csv", text).locate(Locator::At("x.*"), true).unwrap_err();
        assert!(error.starts_with("a.csv:2: ") && error.contains("200"), "{error}");
    }
}

#[test]
fn two_knobs_cannot_set_one_value() {
    let (file, mut patches) = (file("a.py", "HP = 1"), Patches::default());
    let site = || file.locate(Locator::At("HP"), false).unwrap();
    patches.add_knob("a", &file, site()).unwrap();
    assert_eq!(patches.add_knob("b", &file, site()).unwrap_err(), "a.py:1: `a` changes this too");
    assert_eq!(patches.set_seed(&file, site()).unwrap_err(), "a.py:1: `a` changes this too");
}

#[test]
fn a_binary_file_is_refused() {
    let error = PatchFile::new("a.asset", vec![0, 1, 2]).unwrap_err();
    assert!(error.starts_with("a.asset: it is not a text file"), "{error}");
}
