"""Who decides: the tools, the plan, and the planners."""
