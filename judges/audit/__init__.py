"""The answer audit: a chat model's second opinion on a whole answer."""

from judges.audit.auditor import Audit, audit, chat_judge
from judges.audit.prompt import PROMPT_VERSION, Brief
from judges.audit.report import DEFAULT_THRESHOLD, CitationFinding, Report, UncitedFinding

__all__ = [
    "DEFAULT_THRESHOLD",
    "PROMPT_VERSION",
    "Audit",
    "Brief",
    "CitationFinding",
    "Report",
    "UncitedFinding",
    "audit",
    "chat_judge",
]
