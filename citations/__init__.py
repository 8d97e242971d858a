"""Records, their formats, and the checks that need no model."""
