"""The order desk: a model follows a routine to serve a customer on one day of a running simulation."""
