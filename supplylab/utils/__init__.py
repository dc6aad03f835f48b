"""General helpers with no knowledge of a scenario."""
