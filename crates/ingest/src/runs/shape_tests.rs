//! Tables that are not one plain row for each run of an arm: lists, steps, knobs and several files.

use std::io::Write;

use sweepgate_spec::DataSpec;
use sweepgate_spec::command::PerSeed::{self, All, Last, Mean, Sum};

use super::RunData;
use super::tests::{OPTIONS, assert_refused, read_with, using};
use crate::table::{self, TableFileReader};

/// Each row as `cell seed values...`, the values as JSON.
fn rows(data: Result<RunData, String>) -> Vec<String> {
    let (data, mut lines) = (data.unwrap(), Vec::new());
    for (cell, table) in data.shape.cells.iter().zip(&data.tables) {
        for (row, seed) in table.seeds().iter().enumerate() {
            let values = table.row(row).map(|(_, value)| format!(" {}", serde_json::json!(value)));
            lines.push(format!("{} {seed}{}", cell.name, values.collect::<String>()));
        }
    }
    lines
}

fn per_seed(per_seed: PerSeed) -> DataSpec {
    DataSpec { per_seed: Some(per_seed), ..DataSpec::default() }
}

fn knobs(names: &[&str]) -> DataSpec {
    DataSpec { knob_columns: names.iter().map(|&name| name.into()).collect(), ..using(&[]) }
}

#[test]
fn a_json_array_is_a_list_in_json_and_in_a_field() {
    for text in [
        r#"{"seed": 1, "hp": [1.250, null], "picked": [["a", "b,c"], []]}
           {"seed": 2, "hp": [], "picked": null}"#,
        "seed,hp,picked\n1,\"[1.250, NaN]\",\"[['a', 'b,c'], []]\"\n2,[],\n",
        "seed\thp\tpicked\n1\t[1.25,None]\t[[\"a\",\"b,c\"],[]]\n2\t[ ]\t-\n",
    ] {
        let expected = [r#"default 1 [1.25,null] [["a","b,c"],[]]"#, "default 2 []"];
        assert_eq!(rows(read_with(text, &using(&[]))), expected, "{text}");
    }
}

#[test]
fn an_item_finds_its_list_and_brackets_alone_make_none() {
    let data = read_with("HP,note\n[3],[1]\n[4],fine\n[5,[sic]\n", &using(&["hp.0"])).unwrap();
    assert_eq!(data.notices, ["in column `HP`, `[5` on line 4 is not a JSON array"]);
    assert_eq!(data.tables[0].columns()[0].name, "hp");
    let all = read_with("HP\n[3]\n", &using(&["hp.*"])).unwrap();
    assert_eq!(all.tables[0].columns()[0].name, "hp");
    assert_eq!(rows(Ok(data))[0], r#"default 1 [3] "[1]""#);
}

#[test]
fn per_seed_makes_one_row_of_several_or_keeps_them() {
    let text = "seed,status,x,hp,who\n2,ok,1,[1],a\n1,ok,5,[],b\n3,ok,1,,b\n2,ok,2,\"[2,8]\",c\n3,crash,,,\n";
    for (choice, expected) in [
        (Last, &[r#"default 2 2 [2,8] "c""#][..]),
        (Mean, &[r#"default 2 1.5 [1.5,8] "c""#]),
        (Sum, &[r#"default 2 3 [3,8] "c""#]),
        (All, &[r#"default 2 1 [1] "a""#, r#"default 2 2 [2,8] "c""#]),
    ] {
        let data = read_with(text, &per_seed(choice));
        assert!(data.as_ref().unwrap().tables[0].failures().keys().eq(&[3]));
        assert_eq!(rows(data), [&[r#"default 1 5 [] "b""#], expected, &["default 3"]].concat());
    }
    assert_refused(
        read_with(text, &using(&[])),
        &["line 2 and line 5", "`per_seed", "`knob_columns`"],
    );
}

/// Three runs of four steps, whose `sheep` end at the run's number.
fn log(header: &str, is_interleaved: bool) -> String {
    let row = |at: u32| {
        let (run, step) = if is_interleaved { (at % 3, at / 3) } else { (at / 4, at % 4) };
        format!("{},{},{}\n", run + 1, step * 5, run + 31 - 10 * step)
    };
    format!("{header},sheep\n{}", (0..12).map(row).collect::<String>())
}

#[test]
fn a_row_for_each_step_is_never_taken_for_a_run() {
    for (header, is_interleaved) in [
        ("[run number],[step]", false),
        ("[run number],[step]", true),
        ("RunId,wolves", false),
        ("episode,Time (s)", true),
    ] {
        let text = log(header, is_interleaved);
        assert_refused(read_with(&text, &using(&[])), &["rows of one run", "`per_seed: last`"]);
        let data = read_with(&text, &per_seed(Last)).unwrap();
        assert_eq!(*data.tables[0].numbers("sheep").unwrap(), [1.0, 2.0, 3.0]);
        assert!(data.shape.unpaired);
    }
    for header in ["world,tick", "world,turn"] {
        let text = log(header, false);
        assert_refused(read_with(&text, &using(&[])), &["counts up", "`seed_column`"]);
        assert_refused(read_with(&text, &per_seed(Last)), &["`seed_column`"]);
    }
}

#[test]
fn columns_that_only_look_like_ids_or_steps_leave_each_row_a_run() {
    for text in [
        "run,steps\n1,40\n2,12\n3,33\n4,7\n5,19\n",
        "round,x\n1,4\n2,1\n3,3\n4,7\n5,9\n",
        "game,time\nchess,4\nchess,1\ngo,3\ngo,7\ngo,5\n",
        "run_id,x\nnightly,4\nnightly,1\nnightly,3\nnightly,7\nnightly,5\n",
        "tester,run,x\nAl,1,4\nAl,2,1\nBo,1,3\nBo,2,7\nBo,3,5\n",
    ] {
        assert_eq!(rows(read_with(text, &using(&[]))).len(), 5, "{text}");
    }
}

#[test]
fn knob_columns_make_a_grid_in_each_arm() {
    let text =
        "arm,Boss HP,potions,seed,gold\na,120,none,1,1\na,80.0,none,1,2\na,80,2,1,3\nb,80,,1,4\n";
    let data = read_with(text, &knobs(&["boss_hp", "potions"]));
    assert_eq!(data.as_ref().unwrap().shape.cells[0].knobs["boss_hp"], 80.0.into());
    assert_eq!(
        rows(data),
        [
            "a[boss_hp=80,potions=2] 1 3",
            "a[boss_hp=80,potions=none] 1 2",
            "a[boss_hp=120,potions=none] 1 1",
            "b[boss_hp=80] 1 4",
        ]
    );
    for twins in ["1.1,1\n1.10,2", "Hard,1\nhard,2"] {
        assert_refused(read_with(format!("v,x\n{twins}"), &knobs(&["v"])), &["line 3", "alike"]);
    }
    assert_refused(read_with(text, &knobs(&["potion"])), &["did you mean `potions`"]);
    assert_refused(read_with(text, &knobs(&["gold", "Gold"])), &["named twice"]);
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_glob_joins_files_of_any_format_and_each_may_be_one_run() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let read = |spec: &DataSpec| super::sort(table::open(&folder.path().join("*"), OPTIONS)?, spec);
    write("1.csv", b"Gold\n1\n2\n");
    write("2.json.gz", &gzip(b"{\"gold\": 10}\n{\"gold\": 20}"));
    assert_eq!(rows(read(&using(&[]))).len(), 4);
    assert_eq!(rows(read(&per_seed(Sum))), ["default 1 3", "default 2 30"]);

    write("1.csv", b"run,gold\n1,1\n");
    write("2.json.gz", b"run,gold\n1,2\n");
    assert_refused(read(&per_seed(Sum)), &["line 2 of 1.csv", "one run or two"]);
}

#[test]
fn the_limit_on_size_applies_to_what_is_unpacked() {
    let packed = gzip(format!("gold\n{}", "1\n".repeat(5_000)).as_bytes());
    let read = |bytes: &[u8], limit| {
        let mut reader = TableFileReader::new(OPTIONS);
        reader.bytes_left = limit;
        reader.parse(bytes.into()).map(|table| table.rows)
    };
    assert_eq!(read(&packed, 10_005), Ok(5_000));
    assert_refused(read(&packed, 10_004), &["unpacked"]);
    assert_refused(read(&packed[..packed.len() - 5], 10_005), &["cut short"]);
}
