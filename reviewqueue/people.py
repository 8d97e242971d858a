from typing import NamedTuple


class Person(NamedTuple):
    """Somebody as the single sign-on provider describes them."""

    subject: str
    name: str
    verified_email: str  # Blank unless the provider has verified it.
    groups: frozenset[str]
