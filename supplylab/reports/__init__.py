"""What it means: results, audits, charts and exports."""
