"""Games, players, the match log and the ratings that follow from it."""
