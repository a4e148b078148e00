extends Node

var rng := RandomNumberGenerator.new()
