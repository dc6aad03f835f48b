"""The charts. Each has a title that states its finding. `registry` lists the charts of each experiment."""
