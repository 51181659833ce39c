"""My Ratings, profiles and notices."""
