use sweepgate_core::KnobValues;
use sweepgate_patch::{Locator, PatchFile, Patches};

use crate::{file, listed, patched, set};

const JSON: &str = "{ // balance\r\n \"enemies\": {\"boss\": {\"hp\": 100}, \"bat\": {\"hp\": 5},\r\n \
                    \"é\": {\"hp\": 0.10, \"name\": \"x\"}}, \"a.b\": [1e3, ], \"seed\": 1 }\r\n";

#[test]
fn only_the_value_changes_in_json() {
    assert_eq!(
        listed("a.json", JSON),
        "enemies.boss.hp=100 enemies.bat.hp=5 enemies.é.hp=0.1 \"a.b\".0=1000 seed=1"
    );
    assert_eq!(set("a.json", JSON, "enemies.boss.hp", 80.5), JSON.replace("100", "80.5"));
    assert_eq!(set("a.json", JSON, "a.b[0]", 2500.0), JSON.replace("1e3", "2.5e3"));
    assert_eq!(set("a.json", JSON, "enemies.é.hp", 0.1), JSON);
}

#[test]
fn a_number_is_set_and_then_scaled_and_whole_numbers_stay_whole() {
    let (file, mut patches) = (file("a.json", JSON), Patches::default());
    let site = |at, scales| file.locate(Locator::At(at), scales).unwrap();
    patches.add_knob("all", &file, site("enemies.*.hp", true)).unwrap();
    patches.add_knob("boss", &file, site("enemies.boss.hp", false)).unwrap();
    patches.set_seed(&file, site("seed", false)).unwrap();
    let setting = KnobValues::from([("all".into(), 1.1.into()), ("boss".into(), 200.0.into())]);

    let bytes = patches.render(&setting, Some(u64::MAX)).unwrap().remove(0);

    let expected = JSON.replace("100", "220").replace(": 5", ": 6").replace("0.10", "0.11");
    let expected = expected.replace(": 1 ", ": 18446744073709551615 ");
    assert_eq!(String::from_utf8(bytes).unwrap(), expected);
}

#[test]
fn encodings_and_byte_order_marks_stay() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (before, after) in [
        (b"\xef\xbb\xbfhp = 1\r\n".to_vec(), b"\xef\xbb\xbfhp = 25\r\n".to_vec()),
        (b"; caf\xe9\rhp = 1".to_vec(), b"; caf\xe9\rhp = 25".to_vec()),
        (utf16("\u{feff}; é\nhp = 1\n"), utf16("\u{feff}; é\nhp = 25\n")),
    ] {
        let file = PatchFile::new("a.ini", before).unwrap();
        assert_eq!(patched(&file, Locator::At("hp"), false, 25.0.into()).unwrap(), after);
    }
}

#[test]
fn yaml_keeps_anchors_and_quotes_what_would_change_type() {
    let text =
        "é: &base 10 # hp\nboss: {hp: *base, mode: easy, tag: 'a' }\nwaves:\n- n: 2\nfog: on\n";
    assert_eq!(listed("a.yaml", text), "é=10 waves.0.n=2");
    assert_eq!(set("a.yaml", text, "é", 12.0), text.replace("10", "12"));
    assert_eq!(set("a.yaml", text, "boss.mode", "no"), text.replace("easy", "\"no\""));
    assert_eq!(set("a.yaml", text, "boss.tag", "it's"), text.replace("'a'", "'it''s'"));
    assert_eq!(set("a.yaml", text, "fog", "off"), text.replace(": on", ": off"));
}

#[test]
fn unity_assets_list_only_the_games_numbers() {
    let text = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &11400000\nMonoBehaviour:\n  \
                m_ObjectHideFlags: 0\n  m_Script: {fileID: 11500000, guid: 0a, type: 3}\n  \
                m_Name: \n  damage: 12\n  range: {x: 1.5}\n--- !u!114 &22 stripped\nMonoBehaviour:\n  \
                damage: 3\n";
    assert_eq!(
        listed("a.asset", text),
        "11400000.MonoBehaviour.damage=12 range.x=1.5 22.MonoBehaviour.damage=3"
    );
}

#[test]
fn toml_has_tables_and_arrays_of_them() {
    let text =
        "top = 1_000\n[boss]\nstats = { hp = 2.0 }\nmode = 'a'\n[[wave]]\nname = \"w\"\nn = [3]\n";
    assert_eq!(listed("a.toml", text), "top=1000 boss.stats.hp=2 wave.0.n.0=3");
    assert_eq!(set("a.toml", text, "boss.stats.hp", 7.0), text.replace("2.0", "7.0"));
    assert_eq!(set("a.toml", text, "wave.w.n.0", 4.0), text.replace("[3]", "[4]"));
    assert_eq!(set("a.toml", text, "boss.mode", "b'"), text.replace("'a'", "\"b'\""));
}

#[test]
fn a_section_may_be_left_out_where_the_key_is_unique() {
    let text = "[boss]\nhp = 10 ; tough\nmove.speed: 2\nmode = it's hard\n[bat]\nhp=3\n# hp = 4\n";
    for name in ["a.ini", "a.cfg"] {
        assert_eq!(listed(name, text), "boss.hp=10 \"move.speed\"=2 bat.hp=3");
        assert_eq!(set(name, text, "move.speed", 5.0), text.replace('2', "5"));
        assert_eq!(set(name, text, "mode", "easy"), text.replace("it's hard", "easy"));
    }
}

#[test]
fn godot_scenes_name_nodes_by_their_paths() {
    let text = r#"[gd_scene load_steps=2 format=3]
[sub_resource type="CircleShape2D" id="Circle_a1"]
radius = 8.0
[node name="Main" type="Node2D"]
script = ExtResource("1_x")
text = "two
hp = 1"
[node name="Boss" parent="Foes" instance=ExtResource("2")]
hp = 100
loot = {
"gold": Array[int]([5, 6])
}
[node name="Bat" parent="."]
hp = 7
metadata/at = Vector2(1, 2)
"#;
    assert_eq!(
        listed("a.tscn", text),
        "radius=8 Boss.hp=100 loot.gold.0=5 loot.gold.1=6 Bat.hp=7 metadata/at.0=1 metadata/at.1=2"
    );
    assert_eq!(set("a.tscn", text, "Foes.Boss.hp", 90.0), text.replace("100", "90"));
    assert_eq!(set("a.tscn", text, "radius", 9.0), text.replace("8.0", "9.0"));
}

#[test]
fn tables_are_read_as_spreadsheets_save_them() {
    for text in [
        "name,cost,odds\nFire ball,3,0.5\n\"Zap\",\"1\",2\n",
        "Cards,,\r\n\r\nname, cost, odds\r\nFire ball, 3, 0.5\r\nZap, 1, 2",
        "sep=;\nname;cost;odds\nFire ball;3;0,5\nZap;1;2\n;;\n",
        "\tname\tcost\todds\n\tFire ball\t3\t0.5\n\tZap\t1\t2\n",
    ] {
        assert_eq!(
            listed("a.csv", text),
            "Fire ball.cost=3 Fire ball.odds=0.5 Zap.cost=1 Zap.odds=2"
        );
        assert_eq!(set("a.csv", text, "Zap.cost", 4.0), text.replace('1', "4"));
    }
    assert_eq!(set("a.csv", "n;a;b\nx;0,5;2\n", "x.b", 2.5), "n;a;b\nx;0,5;2,5\n");
    assert_eq!(set("a.csv", "n,a\nx,old\n", "x.a", "b,\"c"), "n,a\nx,\"b,\"\"c\"\n");
    assert_eq!(listed("a.csv", "hp,10\nspeed,2\n"), "hp=10 speed=2");
}

#[test]
fn a_pattern_works_in_any_text_and_escapes_where_the_language_is_known() {
    let run = |name, text, pattern, value| {
        let bytes = patched(&file(name, text), Locator::Pattern(pattern), false, value).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    assert_eq!(run("a.x", "crit = 0.10\r\n", "^crit = ([0-9.]+)$", 0.2.into()), "crit = 0.20\r\n");
    assert_eq!(run("a.lua", "x = 2 * 3", r"\* (\d+)", 4.0.into()), "x = 2 * 4");
    assert_eq!(run("a.lua", "m = 'a'", "m = '(.*)'", "b'".into()), r"m = 'b\''");
}
