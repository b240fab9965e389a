"""Composes selection and evaluation on workers, and hands the results to tracking."""
