"""Checks of single rows, references between rows, and events."""
