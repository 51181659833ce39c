"""Backup, health, metrics and the frame of admin."""
