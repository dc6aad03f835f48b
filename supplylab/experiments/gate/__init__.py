"""The regression gate: baselines and verdicts."""
