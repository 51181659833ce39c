"""Imports a file of matches or starting ratings, all or nothing.

`reading` turns the file into entries, `plan` compares them with the log, and `storing` writes what
is new. `undoing` takes an import back.
"""
