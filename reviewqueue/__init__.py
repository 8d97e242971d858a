"""The Django app: the queue, its pages, its API and its jobs."""
