"""Finding a match and saying how it ended: Play, Record, Challenges and Line-ups."""
