from .fight import fight

while input("Fight? ") == "y":
    print("won" if fight()[0] else "lost")
