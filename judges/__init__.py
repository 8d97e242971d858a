"""Judges: does this passage alone say what the claim says?"""

from judges.loading import default_name, load
from judges.thresholds import verdict_for

__all__ = ["default_name", "load", "verdict_for"]
