class_name Tower
extends Resource

@export var damage := 1
@export var icon_size := 32
