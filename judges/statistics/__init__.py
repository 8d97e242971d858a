"""Rates, intervals and judge error. Plain arithmetic, with no database."""
