"""`make bench`: every interface, timed on generated ladders beside baselines from the same run."""
