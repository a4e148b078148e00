extends Resource

@export var damage: int = 6
@export var crit_chance: float = 0.0
