"""What the pages of several features are built from."""
