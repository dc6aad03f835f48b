"""The view of supply and demand that the built-in planners share."""
