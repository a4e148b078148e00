use sweepgate_patch::Locator;

use crate::{file, listed, set};

#[test]
fn gdscript_has_constants_exports_tables_and_locals() {
    let text = r#"extends Node # const FAKE = 1
const MAX_SPEED := 300.0
@export_range(0, 9) var lives: int = 3
var hp = 10:
	set(value):
		hp = value
const ENEMIES: Dictionary = {
	"boss": {hp = 120, "pos": Vector2(4, -5)},
	Kind.BAT: {"hp": 8},
}
const WAVES: Array[int] = [1, 2]
var note = "x = 7"
var half = MAX_SPEED / 2
class Gun:
	var damage = 6
func reset(bonus := 2):
	lives = 1
	match lives:
		IDLE: speed = 9
"#;
    assert_eq!(
        listed("a.gd", text),
        "MAX_SPEED=300 lives=3 hp=10 ENEMIES.boss.hp=120 ENEMIES.boss.pos.0=4 \
         ENEMIES.boss.pos.1=-5 ENEMIES.BAT.hp=8 WAVES.0=1 WAVES.1=2 damage=6 bonus=2 \
         reset.lives=1 speed=9"
    );
    assert!(set("a.gd", text, "ENEMIES.boss.pos.y", 6.0).contains("Vector2(4, 6)"));
    let needs_whole = |at| file("a.gd", text).locate(Locator::At(at), false).unwrap().needs_whole();
    assert_eq!(
        ["lives", "WAVES.0", "hp", "MAX_SPEED"].map(needs_whole),
        [true, true, false, false]
    );
}

#[test]
fn python_has_keywords_tuples_and_lists_of_targets() {
    let text = r#""""HP = 1"""
HP: Final[int] = 1_000
LOW, HIGH = 2, 3
RANGE = 4, 5
first, *rest, last = 6, 7, 8
BOSS = Enemy("boss", hp=120, drops=dict(gold=9))
LONG = 10 \
    + 1
WRAPPED = (
    11
)
SQUARES = [12 for _ in range(3)]
ITEM = TABLE[13]
@dataclass
class Rules:
    crit: float = 0.25
    def __init__(self, luck=14):
        self.gold = 15
        if luck: bonus = 16
parser.add_argument("--runs", type=int, default=17)
"#;
    assert_eq!(
        listed("a.py", text),
        "HP=1000 LOW=2 HIGH=3 RANGE.0=4 RANGE.1=5 BOSS.hp=120 BOSS.drops.gold=9 WRAPPED=11 \
         crit=0.25 luck=14 gold=15 bonus=16 default=17"
    );
    assert!(set("a.py", text, "Rules.crit", 1.0).contains("crit: float = 1.00\n"));
    assert!(set("a.py", text, "HP", 25000.0).contains("= 25_000\n"));
    assert!(set("a.py", text, "runs.default", 5.0).contains("default=5)"));
}

#[test]
fn typescript_has_types_casts_templates_and_regular_expressions() {
    let text = r#"type Level = 1
const quote = /["'{]/g, text = `a ${ok ? `b = 2` : "}"} c = 3`
export const ENEMIES: Readonly<Record<string, { hp: number }>> = {
  boss: { hp: 120, attack() { const roll = 4 } }, /* bat: { hp: 5 } */
  "cave-bat": { hp: -8 },
  ...more,
} as const
export const CARDS = Object.freeze([{ id: "zap", cost: 2 }] satisfies Card[]);
const sum = 1
  + 2
let big = 5n, hex = 0xFF
class Hero { static readonly SPEED: number = 1.5; hp = 30 }
for (let i = 0; i < 3; i++) { total += 1 }
const play = (seed = 7) => { const turns = 50 }
export default { gravity: 9.8 }
"#;
    assert_eq!(
        listed("a.ts", text),
        "ENEMIES.boss.hp=120 ENEMIES.boss.attack.roll=4 ENEMIES.cave-bat.hp=-8 CARDS.0.cost=2 \
         big=5 hex=255 SPEED=1.5 hp=30 seed=7 turns=50 gravity=9.8"
    );
    assert!(set("a.ts", text, "CARDS.zap.cost", 3.0).contains("cost: 3 }"));
    assert!(set("a.ts", text, "hex", 171.0).contains("0xAB\n"));
    assert_eq!(listed("a.js", "module.exports = { hp: 3 };"), "hp=3");
}

#[test]
fn csharp_has_suffixes_properties_and_initializers() {
    let text = r#"namespace Game {
#region don't
public class Player : MonoBehaviour
{
    [SerializeField] private float speed = 5, jump = 2.5f;
    public const int MaxHp = 100;
    public double Crit { get; set; } = 1;
    public int Armor => 3;
    string path = @"C:\", note = $"{(a ? "x" : "y")} z = 1";
    static readonly Dictionary<string, int> Costs = new Dictionary<string, int> { { "bow", 7 }, };
    static readonly Dictionary<Kind, Stats> Foes = new() { [Kind.Boss] = new Stats(level: 4) { Hp = 9 } };
    int[] waves = new int[] { 1, 2 };
    void Reset() { items.Select(x => 6); int tries = 8; }
} }"#;
    assert_eq!(
        listed("a.cs", text),
        "speed=5 jump=2.5 MaxHp=100 Crit=1 Armor=3 Costs.bow=7 Foes.Boss.level=4 Foes.Boss.Hp=9 \
         waves.0=1 waves.1=2 tries=8"
    );
    assert!(set("a.cs", text, "speed", 5.5).contains("speed = 5.5f,"));
    assert!(set("a.cs", text, "jump", 3.0).contains("jump = 3.0f;"));
    assert!(set("a.cs", text, "Player.Crit", 1.5).contains("} = 1.5;"));
    assert!(set("a.cs", text, "path", "a\"b").contains(r#"path = "a\"b","#));
}

#[test]
fn lua_has_long_brackets_blocks_and_lists_from_one() {
    let text = r#"--[==[ hp = 1
]==] local M = {} local note = [[x = 2]]
local LIMIT <const> = 3
M.crit = 0.1 M.waves = { 10, 20; ["big boss"] = { hp = 5 } }
local a, b = 6, 7
local c = 8
  * 2
function M.play(n) for i = 1, n do local gold = 9 end end
return { speed = 4 }
"#;
    assert_eq!(
        listed("a.lua", text),
        "LIMIT=3 M.crit=0.1 M.waves.1=10 M.waves.2=20 M.waves.big boss.hp=5 a=6 b=7 gold=9 speed=4"
    );
}

#[test]
fn a_label_stays_text_in_every_language() {
    let label = "a\"b'c\\\n${x}\u{1}";
    for (name, before, after) in [
        ("a.py", "x = r'old'", r#"x = 'a"b\'c\\\n${x}\u0001'"#),
        ("a.py", "x = f\"old\"", r#"x = "a\"b'c\\\n${x}\u0001""#),
        ("a.gd", "var x = &\"old\"", r#"var x = &"a\"b'c\\\n${x}\u0001""#),
        ("a.ts", "let x = `old`", r#"let x = `a"b'c\\\n\${x}\u0001`"#),
        ("a.lua", "x = [[old]]", r#"x = "a\"b'c\\\n${x}\001""#),
    ] {
        assert_eq!(set(name, before, "x", label), after);
    }
}

#[test]
fn booleans_keep_their_languages_spelling() {
    assert_eq!(set("a.py", "x = True", "x", false), "x = False");
    assert_eq!(set("a.lua", "x = false", "x", true), "x = true");
}
