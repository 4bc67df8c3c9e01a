"""Naming and measuring shapes with no model."""
