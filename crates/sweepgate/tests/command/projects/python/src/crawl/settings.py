WINDOW_WIDTH = 800
SHOP_POTION_PRICE = 15
HERO = {"hp": 60, "attack": 9}
OGRE = {"hp": 70, "attack": 8}
