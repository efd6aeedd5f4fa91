"""Fixtures, factories and assertions that several test modules share."""
