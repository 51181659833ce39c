"""Arranging matches and agreeing on their results: the queue, challenges, reports and conduct."""
