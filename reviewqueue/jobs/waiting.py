class WaitError(Exception):
    """Raised by a handler to be run again later. With no `seconds`, once somebody releases it."""

    def __init__(self, seconds: float | None) -> None:
        super().__init__(seconds)
        self.seconds = seconds
