"""Strengths: the one number for each player that best fits all of a scope's matches at once.

`evidence`, `fitting`, `doubt`, `matchups` and `next_pairs` are pure. They and `reading` need NumPy
and SciPy, so they are imported only when a fit begins, and a process that serves pages has neither.
"""
