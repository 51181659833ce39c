"""The addresses and players that all of the run's servers share."""

GAME = "/api/v1/games/chess"
BLITZ = f"{GAME}/formats/blitz"
DOUBLES = f"{GAME}/formats/doubles"
PLAYERS = [f"player{n}" for n in range(500)]
