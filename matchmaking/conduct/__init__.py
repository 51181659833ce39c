"""Strikes for leaving matches, the restrictions that they bring, and bans."""
