"""The home page, the League Table and AI Ratings."""
