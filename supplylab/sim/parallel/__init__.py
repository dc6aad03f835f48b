"""Running replications in one process, a process pool or a Dask cluster."""
