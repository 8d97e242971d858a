"""The lanes that jobs run in, for code that loads before the models do."""

LANES = ("quick", "intake", "judge", "outbound")  # The values of `Job.Lane`.


def queue_of(lane: str) -> str:
    """Name a lane's Celery queue.

    A worker takes turns among its queues, so no lane waits for the end of another's backlog.
    """
    return f"reviewqueue-{lane}"
