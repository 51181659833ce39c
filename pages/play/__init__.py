"""Finding a game and saying how it ended: Play, Record, Challenges and Line-ups."""
