"""Inventory formulas: numbers in, numbers out."""
