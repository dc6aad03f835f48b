"""Runs, comparisons and audits. They return typed data, and `reports` presents it."""
