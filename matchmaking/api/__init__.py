"""The API of the queue, of open matches and of bans."""
