"""The `fit` command: estimate demand, lead times and forecast error from a company's history."""
