"""An answer as it will read once repaired. The original is never changed."""

from citations.repairs.applying import apply_edits
from citations.repairs.edits import (
    Drop,
    Edit,
    Mark,
    Narrow,
    Repaired,
    RepairedClaim,
    Replace,
    Uncite,
)

__all__ = [
    "Drop",
    "Edit",
    "Mark",
    "Narrow",
    "Repaired",
    "RepairedClaim",
    "Replace",
    "Uncite",
    "apply_edits",
]
