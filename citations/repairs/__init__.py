"""An answer as it will read once repaired. The original is never changed."""

from citations.repairs.applying import apply_edits
from citations.repairs.edits import (
    Cite,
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
    "Cite",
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
