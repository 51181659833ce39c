"""Tests of the running product. They need PostgreSQL's and Redis's programs on PATH."""
