"""Analyses of one journal."""
