"""Scenario input: tables, validation, file formats, and the bundled library."""

from supplylab.scenarios.loading import ScenarioSource, list_bundled, load, save
from supplylab.scenarios.problems import ScenarioError
from supplylab.scenarios.scenario import Scenario

__all__ = ["Scenario", "ScenarioError", "ScenarioSource", "list_bundled", "load", "save"]
