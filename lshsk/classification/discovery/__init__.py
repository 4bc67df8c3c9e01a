"""Concepts found without labels (Claim 7.4)."""
