"""The components of a simulated day. None of them imports `World`."""
