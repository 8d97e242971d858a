"""Every read. Functions that take a user show only the surfaces that user may see."""
