"""Corrections. Each changes the log or the rules, marks what is dirty, and is audited.

None of them touches a rating: the next `settle` recomputes the truth. Each has a `preview_`
twin that takes the same subject and stores nothing.
"""
