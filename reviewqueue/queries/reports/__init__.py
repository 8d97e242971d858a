"""The weekly report. `weekly.build` makes one, and `rows` writes it out."""
