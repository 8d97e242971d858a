from reviewqueue.models import answer_audits, notices, reports, webhooks  # noqa: F401
from reviewqueue.models.accounts import AccessLink, Token, User
from reviewqueue.models.calibration import Sample
from reviewqueue.models.causes import Cause
from reviewqueue.models.evidence import Answer, Chunk, Citation, Claim, Content
from reviewqueue.models.history import Event
from reviewqueue.models.intake import RefusedRecord, Upload, UploadPart
from reviewqueue.models.jobs import Job
from reviewqueue.models.judging import Judgement, JudgeState, JudgeVersion, Verdict
from reviewqueue.models.queue import Decision, Entry, Outcome, ReasonOwner, Repair, Skip, Suspect
from reviewqueue.models.surfaces import Surface

__all__ = [
    "AccessLink",
    "Answer",
    "Cause",
    "Chunk",
    "Citation",
    "Claim",
    "Content",
    "Decision",
    "Entry",
    "Event",
    "Job",
    "JudgeState",
    "JudgeVersion",
    "Judgement",
    "Outcome",
    "ReasonOwner",
    "RefusedRecord",
    "Repair",
    "Sample",
    "Skip",
    "Surface",
    "Suspect",
    "Token",
    "Upload",
    "UploadPart",
    "User",
    "Verdict",
]
