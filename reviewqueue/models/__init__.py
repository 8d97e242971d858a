from reviewqueue.models.accounts import AccessLink, GroupMapping, Identity, Token, User
from reviewqueue.models.answer_audits import AnswerAudit
from reviewqueue.models.bulk import BulkRun
from reviewqueue.models.calibration import (
    AppliedThreshold,
    Draw,
    JudgedCitation,
    PairSet,
    Sample,
    Trial,
)
from reviewqueue.models.causes import Cause, Rule
from reviewqueue.models.evidence import Answer, Chunk, Citation, Claim, Content
from reviewqueue.models.feedback import Feedback
from reviewqueue.models.history import Event
from reviewqueue.models.intake import RefusedRecord, Upload, UploadPart
from reviewqueue.models.jobs import Job
from reviewqueue.models.judging import Judgement, JudgeState, JudgeVersion, Verdict
from reviewqueue.models.notices import Notice
from reviewqueue.models.own_reasons import OwnReason
from reviewqueue.models.queue import (
    Decision,
    Entry,
    Order,
    Outcome,
    ReasonOwner,
    Repair,
    Skip,
    Suspect,
    Tier,
)
from reviewqueue.models.receipts import Receipt
from reviewqueue.models.reports import AnswerTally, Subscription
from reviewqueue.models.surfaces import FormerName, Surface
from reviewqueue.models.team import Comment, Guideline, Route, SecondLook
from reviewqueue.models.traces import Trace, TracePart
from reviewqueue.models.webhooks import Announced, Delivery, Endpoint

__all__ = [
    "AccessLink",
    "Announced",
    "Answer",
    "AnswerAudit",
    "AnswerTally",
    "AppliedThreshold",
    "BulkRun",
    "Cause",
    "Chunk",
    "Citation",
    "Claim",
    "Comment",
    "Content",
    "Decision",
    "Delivery",
    "Draw",
    "Endpoint",
    "Entry",
    "Event",
    "Feedback",
    "FormerName",
    "GroupMapping",
    "Guideline",
    "Identity",
    "Job",
    "JudgeState",
    "JudgeVersion",
    "JudgedCitation",
    "Judgement",
    "Notice",
    "Order",
    "Outcome",
    "OwnReason",
    "PairSet",
    "ReasonOwner",
    "Receipt",
    "RefusedRecord",
    "Repair",
    "Route",
    "Rule",
    "Sample",
    "SecondLook",
    "Skip",
    "Subscription",
    "Surface",
    "Suspect",
    "Tier",
    "Token",
    "Trace",
    "TracePart",
    "Trial",
    "Upload",
    "UploadPart",
    "User",
    "Verdict",
]
