"""Analyses of a scenario that need no simulation."""
