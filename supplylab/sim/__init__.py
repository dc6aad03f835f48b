"""The simulator: the SimPy world and its engine, operations, ledger, scores and parallel replications."""
