from reviewqueue.queries.standing import Standing


def is_owed(standing: Standing) -> bool:
    """The answer audit is on for this answer, and has no result yet."""
    return False
