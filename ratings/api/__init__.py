"""The HTTP doors to `ratings`, and what the other apps' endpoints share."""
