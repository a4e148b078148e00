use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sweepgate_core::Value;
use sweepgate_spec::command::{Format, Output};

use super::{RawField, Row, Syntax};

const JSON: Format = Format::Json { rows: None };

fn syntax(format: Format, prefix: Option<&str>) -> Syntax {
    Syntax::new(&Output { format, prefix: prefix.map(Into::into), ..Output::default() }).unwrap()
}

/// Each row as `seed: name=value name=value`, with labels in quotes and `-` for a missing value.
fn read(format: Format, prefix: Option<&str>, output: impl AsRef<[u8]>) -> Vec<String> {
    let show = |row: Row| {
        let fields = row.fields.iter().map(|(name, value)| match value {
            Some(Value::Text(label)) => format!("{name}='{label}'"),
            Some(value) => format!("{name}={value}"),
            None => format!("{name}=-"),
        });
        row.seed.map(|seed| seed + ":").into_iter().chain(fields).collect::<Vec<_>>().join(" ")
    };
    syntax(format, prefix).rows(output.as_ref()).unwrap().into_iter().map(show).collect()
}

fn value(text: &str, quoted: bool) -> Option<Value> {
    Row::new(vec![RawField::new("v", text, quoted)], "seed").fields.remove(0).1
}

fn why_no_rows(format: Format, prefix: Option<&str>, output: &str) -> String {
    let syntax = syntax(format, prefix);
    let mut reader = syntax.reader();
    reader.feed(output.as_bytes(), &mut |row| panic!("{row:?} is no result")).unwrap();
    reader.finish(&mut |row| panic!("{row:?} is no result"));
    reader.why_no_rows()
}

#[test]
fn values_are_read_as_games_print_them() {
    let number = |number: f64| Some(Value::Number(number));
    for (text, expected) in [
        ("7.0", number(7.0)),
        ("12.3s", number(12.3)),
        ("900ms", number(0.9)),
        ("2 min", number(120.0)),
        ("3:45", number(225.0)),
        ("y", Some(true.into())),
        ("F", Some("F".into())),
        ("3 km", Some("3 km".into())),
        ("12.3%", number(0.123)),
        ("-45 %", number(-0.45)),
        ("−3", number(-3.0)),
        ("1.5x", number(1.5)),
        ("inf", number(f64::INFINITY)),
        ("-Infinity", number(f64::NEG_INFINITY)),
        ("1e99999", number(f64::INFINITY)),
        ("True", Some(true.into())),
        ("yes", Some(true.into())),
        ("NO", Some(false.into())),
        ("12ab", Some("12ab".into())),
        ("1,234", Some("1,234".into())),
        ("none", Some("none".into())),
    ] {
        assert_eq!(value(text, false), expected, "{text}");
    }
    for text in ["nan", "-nan", "NaN", "-nan(ind)", "null", "Null", "<null>", "None", ""] {
        assert_eq!(value(text, false), None, "{text}");
    }
    assert_eq!(value("None", true), Some("None".into()));
}

#[test]
fn json_is_found_among_log_lines_and_flattened() {
    let output = b"Engine v3\n[INFO] {ready}\n[1, 2]\n{\n\xff\xfe bad bytes\r\n\
        \x1b[32m{\"seed\": 7.0, \"a\": {\"b\": [{\"c\": inf}, NaN]}, \"won\": True}\x1b[0m\r\nbye";
    assert_eq!(read(JSON, None, output), ["7.0: a.b.0.c=inf a.b.1=- won=true"]);
    assert_eq!(read(JSON, None, "{'map': 'a\"b', 'hp': None}"), ["map='a\"b' hp=-"]);
    assert_eq!(
        read(JSON, None, r#"{"a": "\u00e9\"}", "b": "C:\maps"}"#),
        [r#"a='é"}' b='C:\maps'"#]
    );
}

#[test]
fn an_array_without_objects_is_one_list_in_every_format() {
    let inner = Value::from_iter([1.5.into(), f64::NAN.into(), true.into()]);
    let list = Value::from_iter(["a b".into(), "y".into(), inner, Value::from_iter([])]);
    let array = r#"["a b", "y", [1.5, null, true], []]"#;
    for (format, output) in [
        (JSON, format!("{{\"x\": {array}, \"hit%\": [45]}}")),
        (Format::KeyValue, format!("x={array} hit%=[45]")),
        (Format::Csv, format!("x,hit%\n\"{}\",[45]", array.replace('"', "\"\""))),
    ] {
        let rows = syntax(format, None).rows(output.as_bytes()).unwrap();
        let values: Vec<_> = rows[0].fields.iter().flat_map(|field| field.1.clone()).collect();
        assert_eq!(values, [list.clone(), Value::from_iter([0.45.into()])], "{output}");
    }
    assert_eq!(read(JSON, None, r#"{"r": [{"hp": [1, 2]}], "s": "[1]"}"#), ["r.0.hp=1,2 s='[1]'"]);
    assert_eq!(read(Format::KeyValue, None, "tag=[INFO] n=1"), ["tag='[INFO]' n=1"]);
}

#[test]
fn a_document_may_span_lines_and_hold_its_runs_in_an_array() {
    let output = "banner\n{\n \"data\": {\"runs\": [\n  {\"x\": 1},\n  {\"x\": 2}\n ]}\n}\n";
    assert_eq!(read(Format::Json { rows: Some("data.runs".into()) }, None, output), ["x=1", "x=2"]);
    assert_eq!(read(JSON, None, "[\n{\"x\": 1},\n{\"x\": 2}\n]"), ["x=1", "x=2"]);
    assert_eq!(read(JSON, Some("R "), "{\"x\": 0}\nR {\n \"x\": 1\n}\n{\"x\": 2}"), ["x=1"]);
}

#[test]
fn output_without_a_result_is_told_what_came_close() {
    let runs = Format::Json { rows: Some("runs".into()) };
    for (format, prefix, output, expected) in [
        (JSON, None, "{\"x\": 1,\n", "ends before"),
        (JSON, None, "{\"x\": 1} ok\n", "text follows"),
        (JSON, None, "{\n \"a\" oops,\n \"b\": [\n  {\"x\": 1}\n ]\n}\n", "not valid at `oops,`"),
        (JSON, None, &format!("{}\n", "{\"a\":".repeat(100_000)), "64 levels"),
        (JSON, Some("R "), "{\"x\": 1}\n", "no line starts with `R `"),
        (runs, None, "{\"games\": []}\n", "no array `runs`"),
        (Format::KeyValue, None, "=====\na == b --seed=3\n", "no `key=value`"),
    ] {
        let why = why_no_rows(format, prefix, output);
        assert!(why.contains(expected), "{output:.40}: {why}");
    }
}

#[test]
fn pairs_are_split_at_spaces_and_separators() {
    for (line, expected) in [
        ("RESULT seed=3 t=12.3s why=\"fell in\"", "3: t=12.3 why='fell in'"),
        ("a=1, b=2; c=3", "a=1 b=2 c=3"),
        ("a=1,b=2|weapons=bow,axe", "a=1 b=2 weapons='bow,axe'"),
        ("t=900 ms, hit=45 % n=3 x = 4 left", "t=0.9 hit=0.45 n=3 x=4"),
        ("Result(won=False, at=f(x), score=18)", "won=false at='f(x)' score=18"),
        ("a = 1  b= 2 c= d=4", "a=1 b=2 c=- d=4"),
    ] {
        assert_eq!(read(Format::KeyValue, None, line), [expected]);
    }
}

#[test]
fn csv_is_found_among_log_lines_that_have_commas() {
    let output = "Hello, brave, world\nSeed,score,why\nLoading, please, wait\n1,10,\"a, \"\"b\"\"\"\n\
        it is \"odd, really\n2,20,fell\nSeed,score,why\nall, is, done\n";
    assert_eq!(
        read(Format::Csv, None, output),
        ["1: score=10 why='a, \"b\"'", "2: score=20 why='fell'"]
    );
    assert_eq!(read(Format::Csv, None, "\u{feff}t;won\r\n1,5;TRUE\r\n"), ["t=1.5 won=true"]);
    assert_eq!(read(Format::Csv, None, "t;gold\ns;-\n1,5;1.200"), ["t=1.5 gold=1200"]);
    assert_eq!(read(Format::Csv, None, "t;gold\n1,5;1.200,5"), ["t=1.5 gold=1200.5"]);
    assert_eq!(
        read(Format::Csv, None, "a\tt\tat\n0.875\t12.501\t3,4"),
        ["a=0.875 t=12.501 at='3,4'"]
    );
    assert_eq!(
        read(Format::Csv, None, "a,b,c\nSpawned at 10, 20, 0\nLevel 1, 2, 3"),
        ["a='Level 1' b=2 c=3"]
    );
    assert_eq!(read(Format::Csv, None, "t\tgold\n1.5\t1,200"), ["t=1.5 gold=1200"]);
    assert_eq!(read(Format::Csv, None, "hit rate\tgold\n45%\t3"), ["hit rate=0.45 gold=3"]);
}

#[test]
fn a_quoted_field_may_span_lines_but_an_open_quote_swallows_no_row() {
    let output = "x,why\n1,\"fell,\nthen died\"\nlog,\"oops\n2,won\nand so\"\n";
    assert_eq!(read(Format::Csv, None, output), ["x=1 why='fell,\nthen died'", "x=2 why='won'"]);
}

#[test]
fn printed_dictionaries_and_logged_objects_are_rows() {
    for (line, expected) in [
        ("[10:00:01] INFO {\"gold\": 1}", "gold=1"),
        ("[1.02-10.00:123][  0]LogTemp: Display: [{\"gold\": 1}]", "gold=1"),
        (
            "{won:True, why:fell in, tint:#fff, by:[Node:12], to:}",
            "won=true why='fell in' tint='#fff' by=Node:12 to=-",
        ),
        (
            "{ &\"gold\": 2, \"at\": (1, 2), \"by\": <Node#1>, 3: <null> }",
            "gold=2 at=1,2 by='<Node#1>' 3=-",
        ),
        (
            "{'seed': np.int64(4), 'loss': tensor(0.5, device='cuda:0'), 'won': np.False_}",
            "4: loss=0.5 won=false",
        ),
    ] {
        assert_eq!(read(JSON, None, line), [expected]);
    }
    assert_eq!(read(Format::KeyValue, Some("END "), "10:00 hp=1\n10:01 END hp=2\n"), ["hp=2"]);
}

#[test]
fn chatter_is_no_row_for_a_program_that_prints_clear_ones() {
    let (syntax, chatter) = (syntax(JSON, None), "INFO config {\"hp\": 3}\n{state: ready}\n");
    assert_eq!(
        syntax.rows(format!("{chatter}{{\"x\": 1}}\n{chatter}").as_bytes()).unwrap().len(),
        1
    );
    assert_eq!(syntax.rows(chatter.as_bytes()).unwrap(), []);
}

#[test]
fn the_name_and_the_rest_of_the_row_settle_a_number() {
    for (line, expected) in [
        ("p=np.float64(0.1) gold=1,234 loss=tensor(2., grad_fn=<Add>)", "p=0.1 gold=1234 loss=2"),
        ("gold=1,234 at=tensor([1,2])", "gold='1,234' at='tensor([1,2])'"),
        (
            "hit%=45 aim%=45% lag_ms=1.5s time_min=3s t=1m30s",
            "hit%=0.45 aim%=0.45 lag_ms=1500 time_min=3 t=90",
        ),
    ] {
        assert_eq!(read(Format::KeyValue, None, line), [expected]);
    }
    assert_eq!(read(Format::Csv, None, "#{\"a\": 1, \"b\": 2}r,l\n1,2\n"), ["r=1 l=2"]);
}

#[test]
fn a_pattern_gives_the_groups_that_matched() {
    let pattern = r"lasted (?<t>\S+)|earned (?<gold>\d+)".to_owned();
    let output = "hi\nbot lasted 3.5s\nand earned 9\n";
    assert_eq!(read(Format::Regex { pattern }, None, output), ["t=3.5", "gold=9"]);
}

#[test]
fn a_line_may_be_16_mb_and_no_more() {
    let (syntax, megabyte) = (syntax(JSON, None), vec![b'x'; 1 << 20]);
    let mut reader = syntax.reader();
    (0..16).for_each(|_| reader.feed(&megabyte, &mut drop).unwrap());
    assert!(reader.feed(b"x", &mut drop).unwrap_err().contains("16 MB"));
}

fn formats() -> impl Strategy<Value = Format> {
    prop::sample::select(vec![JSON, Format::KeyValue, Format::Csv])
}

fn print(format: &Format, rows: &[(u64, f64, bool, String)]) -> Vec<String> {
    let header = (*format == Format::Csv).then(|| "seed,x,won,why".to_owned());
    let line = |(seed, x, won, why): &(u64, f64, bool, String)| match format {
        Format::Csv => format!("{seed},{x:e},{won},\"{why}\""),
        Format::KeyValue => format!("seed={seed} x={x:e} won={won} why=\"{why}\""),
        _ => serde_json::json!({"seed": seed, "x": x, "won": won, "why": why}).to_string(),
    };
    header.into_iter().chain(rows.iter().map(line)).collect()
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn printed_rows_read_back_whatever_the_noise_line_ends_and_chunks(
        format in formats(),
        rows in prop::collection::vec(
            (any::<u64>(), prop::num::f64::NORMAL, any::<bool>(), "z[a-zé ,;={}]{0,8}z"), 1..5),
        noise in "(\\[INFO\\] )?[A-Za-z :.{]{0,20}",
        end in prop::sample::select(vec!["\n", "\r\n", "\x1b[0m\n"]),
        chunk in 1..40_usize,
    ) {
        let output = print(&format, &rows).join(&format!("{end}{noise}{end}"));
        let syntax = syntax(format, None);
        let (mut reader, mut found) = (syntax.reader(), Vec::new());
        for bytes in output.as_bytes().chunks(chunk) {
            reader.feed(bytes, &mut |row| found.push(row)).unwrap();
        }
        reader.finish(&mut |row| found.push(row));
        let expected = rows.iter().map(|(seed, x, won, why)| Row {
            seed: Some(seed.to_string()),
            fields: [("x", Value::from(*x)), ("won", (*won).into()), ("why", why.as_str().into())]
                .map(|(name, value)| (name.to_owned(), Some(value))).into(),
        });
        prop_assert_eq!(found, expected.collect::<Vec<_>>());
    }

    #[test]
    fn any_output_reads_the_same_in_one_piece_and_byte_by_byte(
        format in formats(),
        pieces in prop::collection::vec(prop::sample::select(vec![
            &b"{"[..], b"}", b"[", b"]", b"\"", b"'", b"\"a\":", b"\\", b",", b";", b"=", b"a", b"1",
            b" ", b"\n", b"\r", b"\x1b", b"\x1b[", b"\x1b]", b"\xc3\xa9", b"\xff", b"%", b"-", b"(", b")", b":", b"&", b"#", b"a,b\n",
        ]), 0..40),
    ) {
        let (whole, syntax, output) = (syntax(format.clone(), None), syntax(format, None), pieces.concat());
        let (mut reader, mut found) = (syntax.reader(), Vec::new());
        for byte in output.chunks(1) {
            reader.feed(byte, &mut |row| found.push(row)).unwrap();
        }
        reader.finish(&mut |row| found.push(row));
        prop_assert_eq!(found, whole.rows(&output).unwrap());
    }

    #[test]
    fn output_that_is_cut_off_gives_only_its_whole_rows(
        format in formats(),
        rows in prop::collection::vec((any::<u64>(), 1.0..1e9, any::<bool>(), "z[a-z]{3}"), 1..4),
        cut in any::<prop::sample::Index>(),
    ) {
        let output = print(&format, &rows).join("\n") + "\n";
        let (syntax, mut found) = (syntax(format, None), Vec::new());
        let part = &output.as_bytes()[..cut.index(output.len())];
        syntax.reader().feed(part, &mut |row| found.push(row)).unwrap();
        prop_assert!(syntax.rows(output.as_bytes()).unwrap().starts_with(&found));
    }
}
