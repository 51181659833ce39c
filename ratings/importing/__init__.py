"""Files to matches: read, compare with the log, then store all or nothing."""
