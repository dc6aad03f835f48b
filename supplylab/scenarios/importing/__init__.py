"""Draft a scenario and its mappings from ERP exports."""
