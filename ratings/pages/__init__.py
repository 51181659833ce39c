"""The pages that need nothing but ratings, and what all pages share."""
