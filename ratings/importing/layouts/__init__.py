"""A reader for each way of laying out results. `tables` has what they share."""
