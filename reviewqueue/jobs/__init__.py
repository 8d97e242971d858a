"""Background work: one handler per kind of job, and the two ways to run them."""
