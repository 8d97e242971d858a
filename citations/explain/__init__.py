"""What to highlight for a reviewer. For display only: nothing here decides a verdict.

Every span counts code points in the original text, not in its normalised form.
"""

from citations.explain.answers import lead_in
from citations.explain.prompts import Found, Mark, PromptView, locate_in_prompt
from citations.explain.quotes import QuoteDiff, diff_quote, find_quote

__all__ = [
    "Found",
    "Mark",
    "PromptView",
    "QuoteDiff",
    "diff_quote",
    "find_quote",
    "lead_in",
    "locate_in_prompt",
]
