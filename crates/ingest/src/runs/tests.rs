use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sweepgate_core::Value;
use sweepgate_spec::DataSpec;

use super::RunData;
use crate::table::{FileOptions, TableFileReader};

const CLEAN: &str =
    "arm,seed,time_s,won\neasy,1,1200.5,true\neasy,2,30,false\nhard,1,-7.25,false\n";

pub(super) fn using(names: &[&str]) -> DataSpec {
    let uses = names.iter().map(|&name| (name.to_owned(), [].into())).collect();
    DataSpec { uses, ..DataSpec::default() }
}

pub(super) const OPTIONS: FileOptions = FileOptions {
    encoding: None,
    sheet: None,
    spell_option: |key, value| format!("`{key}: {value}`"),
    decode_parquet: |_| Err("no Parquet here".into()),
};

pub(super) fn read_with(bytes: impl AsRef<[u8]>, spec: &DataSpec) -> Result<RunData, String> {
    super::sort(TableFileReader::new(OPTIONS).parse(bytes.as_ref().into())?, spec)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<RunData, String> {
    read_with(bytes, &using(&["time_s", "won"]))
}

/// Every run as `cell seed name=value...`.
fn listing(data: &RunData) -> Vec<String> {
    let mut lines = Vec::new();
    for (cell, table) in data.shape.cells.iter().zip(&data.tables) {
        for (row, seed) in table.seeds().iter().enumerate() {
            let mut values: Vec<_> = table.row(row).map(|(n, v)| format!("{n}={v:?}")).collect();
            values.sort();
            lines.push(format!("{} {seed} {}", cell.name, values.join(" ")));
        }
    }
    lines
}

/// Reads `cells` as the column `time_s` of a tab-separated table.
fn column(cells: &[&str]) -> Result<Vec<Option<f64>>, String> {
    let rows: String =
        cells.iter().zip(1..).map(|(cell, seed)| format!("{seed}\t{cell}\n")).collect();
    let data = read(format!("seed\ttime_s\n{rows}"))?;
    Ok(data.tables[0]
        .numbers("time_s")
        .unwrap()
        .iter()
        .map(|n| (!n.is_nan()).then_some(*n))
        .collect())
}

#[track_caller]
pub(super) fn assert_refused<T: std::fmt::Debug>(result: Result<T, String>, parts: &[&str]) {
    let message = result.unwrap_err();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} not all in: {message}");
}

#[test]
fn saved_forms_of_a_table_give_its_runs() {
    let body = CLEAN.split_once('\n').unwrap().1;
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let semicolons = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', ",,\n\n,,,,,\n"),
        CLEAN.replace("1200.5", " \"1,200.5\""),
        CLEAN.replace("1200.5", "1200.5 s").replace("-7.25", "−7.25s"),
        CLEAN.replace("true", "YES").replace("false", "No"),
        CLEAN.replace("true", "1"),
        CLEAN.replace(",1,", ",1.0,"),
        semicolons.replace("1200", "1.200"),
        format!("sep=;\n{}", semicolons.replace("1200", "1\u{a0}200")),
        format!("Playtest, week 3\nExported:,2031\n\n{CLEAN}"),
        format!("Playtest,,,\n,,Results,\n{CLEAN}"),
        format!("# build 7; nightly\n# by hand\n{CLEAN}"),
        format!("# {CLEAN}"),
        format!("ARM,Seed,Time (s),Won?\n{body}"),
        format!("arm,seed,time_s,won\n,,s,\n{body}"),
        format!("{CLEAN}Total,,1223.25,\nAverage,,407.75,\nTimes are in seconds\n"),
        CLEAN.replace("hard", "easy Total,,1230.5,\narm,seed,time_s,won\nhard"),
        CLEAN.lines().zip(["", "0", "1", "2"]).map(|(l, index)| format!("{index},{l}\n")).collect(),
        r#"{"arm":"easy","seed":1,"time_s":1200.5,"won":true}
           // second run
           {"won":false,"arm":"easy","seed":"2","time_s":3e1,}
           {"arm":"hard","seed":1,"time_s":"-7.25","won":false}"#
            .to_owned(),
        r#"{"build": 7, "runs": [{"arm":"easy","seed":2,"time":{"s":30},"won":false},
           {"arm":"easy","seed":1,"time":{"s":1200.5},"won":true},
           {"arm":"hard","seed":1,"time":{"s":-7.25},"won":false}]}"#
            .to_owned(),
    ];
    let expected = [
        "easy 1 time_s=Number(1200.5) won=Bool(true)",
        "easy 2 time_s=Number(30.0) won=Bool(false)",
        "hard 1 time_s=Number(-7.25) won=Bool(false)",
    ];
    let encoded = [CLEAN.into(), utf16(&format!("\u{feff}{CLEAN}"))];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let shown = String::from_utf8_lossy(&bytes);
        let data = read(&bytes).unwrap_or_else(|why| panic!("{why}\n{shown}"));
        assert_eq!(listing(&data), expected, "{shown}");
    }
}

#[test]
fn faulty_tables_are_refused_with_cause_and_line() {
    let cases: [(String, &[&str]); 14] = [
        (CLEAN.replace("1200.5", "1200,5"), &["line 2 has 5 fields", "quotes"]),
        (CLEAN.replace("30,false", "30"), &["line 3 has 3 fields"]),
        (CLEAN.replace("easy,2", "\"easy,2"), &["opens on line 3"]),
        (CLEAN.replace("won", "time_s"), &["columns 3 and 4", "`time_s`"]),
        (CLEAN.replace("easy,2", "easy,1"), &["line 2 and line 3", "seed `1` of `easy`"]),
        (CLEAN.replace("easy,2", "Easy,2"), &["`easy` on line 2", "`Easy` on line 3"]),
        (CLEAN.replace("easy,2", ",2"), &["`arm` is empty on line 3"]),
        (CLEAN.replace("easy,2", "easy,"), &["no seed on line 3"]),
        (CLEAN.replace("easy,2", "easy,1.23457E+18"), &["line 3", "lost digits"]),
        (CLEAN.replace("easy,2", "ea\0sy,2"), &["line 3", "NUL"]),
        (CLEAN.split_once('\n').unwrap().1.into(), &["names the columns"]),
        ("arm,seed,block,won\na,1,A,1\nb,1,B,0\n".into(), &["`A` on line 2", "`B` on line 3"]),
        ("{\"won\":1}\n{\"won\":0}\n{\"won\" 1}\n".into(), &["on line 3, the JSON is not valid"]),
        ("PK\u{3}\u{4}".into(), &["workbook", "CSV"]),
    ];
    cases.into_iter().for_each(|(text, parts)| assert_refused(read(text), parts));
}

#[test]
fn an_unquoted_decimal_comma_cannot_hide_in_an_empty_last_column() {
    let text = "arm,time_s,remark\na,1,\na,2,5,\na,3,\n";
    assert_refused(read(text), &["line 3 has 4 fields"]);
}

#[test]
fn numbers_are_read_as_people_write_them() {
    let numbers = |cells: &[&str]| column(cells).unwrap().into_iter().flatten().collect::<Vec<_>>();
    assert_eq!(numbers(&["57%", "7.5 %", "0"]), [0.57, 0.075, 0.0]);
    assert_eq!(numbers(&["$1,200.50", "($3)", "-$4"]), [1200.5, -3.0, -4.0]);
    assert_eq!(numbers(&["900ms", "2s", "2 min"]), [0.9, 2.0, 120.0]);
    assert_eq!(numbers(&["3 min", "30"]), [180.0, 30.0], "`time_s` gives the bare one its unit");
    assert_eq!(numbers(&["3:45", "1:00:01.5"]), [225.0, 3601.5]);
    assert_eq!(numbers(&["1 wave", "12 waves", "3"]), [1.0, 12.0, 3.0]);
    assert_eq!(numbers(&["1,234", "0,125"]), [1.234, 0.125]);
    assert_eq!(numbers(&["1,234", "1,234,567", "１２"]), [1234.0, 1_234_567.0, 12.0]);
    let gaps = column(&["1", "NA", "#DIV/0!", "-", "None", "", "2"]).unwrap();
    assert_eq!(gaps, [Some(1.0), None, None, None, None, None, Some(2.0)]);
}

#[test]
fn numbers_with_two_readings_are_refused() {
    assert_refused(column(&["12", "1,234"]), &["`1,234` on line 3", "decimal: comma"]);
    assert_refused(column(&["1.5", "2,5"]), &["`1.5` on line 2", "`2,5` on line 3"]);
    assert_refused(column(&["900 m", "2 km"]), &["differ in unit"]);
    assert_refused(read_with("wait\n3 min\n30\n", &using(&["wait"])), &["differ in unit"]);
    assert_refused(column(&["45%", "30"]), &["differ in unit"]);
    assert_refused(column(&["900", "1.2k"]), &["`1.2k` on line 3", "in full"]);
}

#[test]
fn the_decimal_key_or_another_column_settles_a_doubt() {
    let first =
        |data: Result<RunData, String>| data.unwrap().tables[0].numbers("time_s").unwrap()[0];
    let text = "seed;time_s\n1;1.234\n";
    assert_refused(read(text), &["thousands separator"]);
    assert_eq!(first(read_with(text, &DataSpec { decimal: Some('.'), ..using(&[]) })), 1.234);
    assert_eq!(first(read("gold;time_s\n2,5;1.234\n")), 1234.0);
    assert_eq!(first(read("{\"gold\": \"2,5\", \"time_s\": 1.234}")), 1.234);
}

#[test]
fn a_doubt_in_a_column_that_the_spec_does_not_use_is_no_error() {
    assert!(read("seed;time_s;budget\n1;5;1.234\n").is_ok());
}

#[test]
fn a_word_among_numbers_is_pointed_out() {
    let data = read(CLEAN.replace("30", "3O")).unwrap();
    assert_eq!(
        data.notices,
        ["in column `time_s`, `3O` on line 3 is not a number and counts as missing"]
    );
}

#[test]
fn labels_take_the_spelling_that_the_spec_compares_with() {
    let uses = [("end".into(), ["boss".into()].into()), ("again".into(), ["yes".into()].into())];
    let spec = DataSpec { uses: uses.into(), ..DataSpec::default() };
    let data = read_with("seed,end,again\n1,Boss,YES\n2,none,no\n", &spec).unwrap();
    let labels: Vec<Value> =
        (0..2).flat_map(|row| data.tables[0].row(row)).map(|(_, v)| v).collect();
    assert_eq!(labels, ["boss", "yes", "none", "no"].map(Value::from));
}

#[test]
fn arms_that_differ_only_by_accident_are_refused() {
    for twin in ["CAFÉ B", "café\u{a0}b", "café  b.", "\u{1b}[32mcafé b\u{1b}[0m"] {
        assert_refused(
            read(format!("arm,won\ncafé b,1\n{twin},0\n")),
            &["line 3", "spell them alike"],
        );
    }
    assert_eq!(read("arm,won\nhp+1.5,1\nhp-1.5,0\nhp-15,0\n").unwrap().tables.len(), 3);
}

#[test]
fn text_that_is_not_utf_8_is_refused_with_its_line() {
    assert_refused(read(b"arm,won\n\xc3\xa9,1\n\xe9,1\n"), &["line 3 is not valid UTF-8"]);
}

#[test]
fn an_arm_called_average_is_not_a_summary() {
    let data = read("arm,time_s\nnovice,1\naverage,2\naverage,3\n").unwrap();
    assert_eq!(data.tables[1].len(), 2);
}

#[test]
fn summaries_are_told_from_testers() {
    let sum = |rows: &str| {
        let data = read(format!("arm,tester,time_s\na,Al,1\na,Bo,3\n{rows}")).unwrap();
        let times = data.tables.iter().flat_map(|table| table.numbers("time_s").unwrap().to_vec());
        (times.sum::<f64>(), data.notices.concat())
    };
    for rows in [
        "Average,,2\nStd. Dev.,,1.41\n",
        "Total (2 testers),,4\n",
        "Average,,2\nMin,,0.99\nMax,,3.01\n",
        "Max,,3.00\n",
        "a,Total,4\nb,Cy,0\nb,Total,0\n",
    ] {
        assert_eq!(sum(rows).0, 4.0, "{rows}");
    }
    let (with_max, notices) = sum("Max,,7\n");
    assert!(with_max == 11.0 && notices.contains("says `Max`, but is read as a run"));
    assert!(sum("Average,,2\nSkew,,0\n").1.contains("line 4 says `Average`, but is read as a run"));
}

#[test]
fn a_second_header_in_another_order_is_refused() {
    assert_refused(
        read(format!("{CLEAN}arm,seed,won,time_s\nhard,2,true,5\n")),
        &["line 5", "another order"],
    );
}

#[test]
fn a_unit_on_only_some_rows_is_pointed_out() {
    let notices = read(CLEAN.replace("30", "3 km")).unwrap().notices;
    assert_eq!(
        notices,
        ["in column `time_s`, `3 km` on line 3 has a unit that others lack, and is not converted"]
    );
}

#[test]
fn one_typo_does_not_overrule_the_decimal_key() {
    let spec = DataSpec { decimal: Some('.'), ..using(&["time_s"]) };
    assert_refused(
        read_with("seed;time_s\n1;1.250\n2;1,5\n", &spec),
        &["`1,5` on line 3", "other decimal mark"],
    );
}

#[test]
fn a_lone_column_may_have_decimal_commas() {
    assert_eq!(
        *read("time_s\n1,5\n2,5\n3,5\n").unwrap().tables[0].numbers("time_s").unwrap(),
        [1.5, 2.5, 3.5]
    );
}

#[test]
fn seeds_may_be_huge_or_names() {
    let data = read("seed,won\n9007199254740993,1\n9007199254740992,0\n").unwrap();
    assert_eq!(data.tables[0].seeds(), [1 << 53, (1 << 53) + 1]);
    let data = read("arm,seed,won\na,P1,1\na,P2,1\nb,p2,0\nb,P1,0\n").unwrap();
    assert_eq!(data.tables[0].seeds(), data.tables[1].seeds());
    assert!(!data.shape.unpaired && read("arm,won\na,1\nb,0\n").unwrap().shape.unpaired);
}

#[test]
fn status_marks_failed_runs_unless_it_tells_how_the_game_went() {
    let data = read("status,time_s\nok,1\nTimeout,600\n").unwrap();
    assert_eq!((data.tables[0].failures().len(), data.tables[0].row(1).count()), (1, 0));
    let data = read("status,time_s\ncompleted,1\nfailed,600\n").unwrap();
    assert!(data.tables[0].failures().is_empty() && data.tables[0].column("status").is_some());
    assert!(data.notices[0].contains("`completed` on line 2"));
}

#[test]
fn cells_divide_arms_and_blocks_keep_the_order_of_the_file() {
    let data =
        read("cell,arm,block,seed,won\na[x=1],a,B,5,1\na[x=2],a,B,5,0\na[x=2],a,A,1,0\n").unwrap();
    let cells: Vec<_> = data.shape.cells.iter().map(|c| (&*c.name, c.arm.as_deref())).collect();
    assert_eq!(cells, [("a[x=1]", Some("a")), ("a[x=2]", Some("a"))]);
    assert_eq!(data.shape.blocks, [("B".into(), [5].into()), ("A".into(), [1].into())]);
}

#[test]
fn python_s_nan_is_a_missing_value() {
    let data = read("{\"time_s\": NaN}\n{\"time_s\": -Infinity}\n{\"time_s\": 2}\n").unwrap();
    let times = data.tables[0].numbers("time_s").unwrap();
    assert!(times[0].is_nan() && times[1..] == [f64::NEG_INFINITY, 2.0]);
}

#[test]
fn tables_past_a_limit_are_refused() {
    let new_keys: String = (0..2_001).map(|key| format!("\"k{key}\": 1, ")).collect();
    assert_refused(read(format!("{{{new_keys}\"x\": 1}}\n")), &["2,000 columns"]);
    assert_refused(read(format!("{}1{}", "{\"a\":".repeat(70), "}".repeat(70))), &["64 levels"]);
    let blocks: String = (0..1_001).map(|block| format!("{block},1\n")).collect();
    assert_refused(read(format!("block,won\n{blocks}")), &["more than 1000"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(400) })]

    #[test]
    fn written_rows_come_back(
        rows in prop::collection::vec((any::<f64>(), "q[a-z ,;\t\"\né]{0,8}q"), 1..12),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["seed", "time_s", "remark"]).unwrap();
        for (seed, (time, remark)) in rows.iter().enumerate() {
            let mark = if separator == b';' { "," } else { "." };
            writer.write_record([&seed.to_string(), &format!("{time:e}").replace('.', mark), remark]).unwrap();
        }
        let data = read(writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(data.tables[0].len(), rows.len());
        for (row, (time, remark)) in rows.iter().enumerate() {
            let values: Vec<Value> = data.tables[0].row(row).map(|(_, value)| value).collect();
            prop_assert_eq!(values, [Value::from(*time), remark.as_str().into()]);
        }
    }

    #[test]
    fn no_text_makes_the_reader_panic(
        start in prop::sample::select(&["", "arm,seed,time_s\n", "sep=", "{\"won\":", "[{"][..]),
        rest in "([,;\t\n\"{}\\[\\]:#%$()\\\\/ .é−-]|[0-9]{1,3}|e|won|Total|NaN){0,40}",
    ) {
        match read(format!("{start}{rest}")) {
            Ok(data) => prop_assert_eq!(data.tables.len(), data.shape.cells.len()),
            Err(why) => prop_assert!(!why.is_empty() && !why.contains('\n'), "{}", why),
        }
    }
}
