"""The HTTP doors to the queue and to bans."""
