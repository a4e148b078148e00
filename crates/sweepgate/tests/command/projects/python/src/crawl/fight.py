import random

from .settings import HERO, OGRE


def fight():
    hero, ogre, turns = HERO["hp"], OGRE["hp"], 0
    while hero > 0 and ogre > 0:
        ogre -= random.randint(1, HERO["attack"])
        if ogre > 0:
            hero -= random.randint(1, OGRE["attack"])
        turns += 1
    return hero > 0, turns
