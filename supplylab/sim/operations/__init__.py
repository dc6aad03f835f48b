"""The operations and queries that planners and agents call as tools.

To add a tool, write a method on one of the classes here, and register it in `agent/tools.py`. Its name, docstring,
parameters, refusals and results are sent to models, so changing any of them invalidates stored recordings.
"""
