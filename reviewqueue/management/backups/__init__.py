"""Everything in one file, which either database can load."""
