extends Node
## An autoload: every script sees these as `Rules`.

const HERO_HP := 70
const POTIONS: int = 2
const POTION_HEALS := 20
