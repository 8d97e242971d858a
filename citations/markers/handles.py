"""The released address of names that now live in `citations.provenance`."""

from citations.provenance.handles import LARGEST_INVENTED, Handles
from citations.provenance.naming import LABEL_PREFIX, fold, is_number, unlabelled
from citations.provenance.naming import SOURCE_WORD as LABEL

__all__ = [
    "LABEL",
    "LABEL_PREFIX",
    "LARGEST_INVENTED",
    "Handles",
    "fold",
    "is_number",
    "unlabelled",
]
