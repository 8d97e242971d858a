"""What each gate can say about a citation."""

from enum import StrEnum


class Provenance(StrEnum):
    """Was the cited text in the prompt the model really got?"""

    PASS = "pass"
    FAIL = "fail"
    UNVERIFIED = "unverified"


class Support(StrEnum):
    """Does the passage alone say what the claim says?"""

    YES = "yes"
    PARTIAL = "partial"
    NO = "no"
    ERROR = "error"
    PENDING = "pending"
    SKIPPED = "skipped"


# An error is never a pass and never a "no".
USABLE_SUPPORT = (Support.YES, Support.PARTIAL, Support.NO)
