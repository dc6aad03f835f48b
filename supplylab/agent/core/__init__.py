"""Domain-independent agent components. This package imports nothing else from supplylab."""
