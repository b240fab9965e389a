"""Checks for what would spoil a study or expose a person. PMLB sets are exempt."""
