"""Finding a match and saying how it ended: Play, Record and Challenges."""
