from django.db import models
from django.urls import reverse
from django.utils import timezone

from citations import reasons
from reviewqueue.models.accounts import User
from reviewqueue.models.evidence import Answer, Chunk, Citation, Claim, Content
from reviewqueue.models.fields import ExactText
from reviewqueue.models.own_reasons import describe
from reviewqueue.models.surfaces import Surface

LOTS = 2**63  # How many values a claim's key can have.

_OPEN = models.Q(state="open")


def _where_set(field: str, name: str) -> models.Index:
    """Return an index that leaves out the many rows where the field is null."""
    return models.Index(
        fields=[field], name=name, condition=models.Q(**{f"{field}__isnull": False})
    )


class Suspect(models.TextChoices):
    TRUNCATION = "truncation"
    CHUNKING = "chunking"
    RANKING = "ranking"
    STALE_INDEX = "stale_index", "Stale index"
    GENERATION = "generation"


class Order(models.TextChoices):
    """How an entry came to a reviewer."""

    PRIORITY = "priority"
    OLDEST = "oldest"
    NEWEST = "newest"
    DRAWN = "drawn"  # At random, in place of one in ten by priority.


class Tier(models.IntegerChoices):
    """The priority order hands out a whole tier before the next."""

    URGENT = 0  # It keeps an answer back, or is overdue.
    HIGH_STAKES = 1
    COMPLAINED_OF = 2
    USUAL = 3


class Entry(models.Model):
    """One failure in the queue. Lists read this table alone, so it copies what they need."""

    class State(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        REPAIRED = "repaired"
        ESCALATED = "escalated"
        SUPERSEDED = "superseded"  # A later verdict closed it; nobody decided.
        ERASED = "erased"  # Its text was erased before anybody decided.
        SET_ASIDE = "set_aside", "Set aside"  # Out of the queue, and still undecided.

    surface = models.ForeignKey(Surface, models.PROTECT, related_name="entries", db_index=False)
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="entries")
    claim = models.ForeignKey(Claim, models.CASCADE, null=True, related_name="+", db_index=False)
    citation = models.ForeignKey(Citation, models.CASCADE, null=True, related_name="entries")
    # The failure record about the same claim and chunk, when `answer` is a logged one.
    twin = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="+", db_index=False)

    reason = ExactText()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    decision = models.ForeignKey(
        "Decision", models.PROTECT, null=True, related_name="closed", db_index=False
    )
    # The accepted provenance failure that let support run.
    follows = models.ForeignKey(
        "Decision", models.PROTECT, null=True, related_name="followers", db_index=False
    )
    cause = models.ForeignKey(
        "Cause", models.PROTECT, null=True, related_name="entries", db_index=False
    )
    # The cause whose rule matched, to which an undo goes back.
    rule_cause = models.ForeignKey(
        "Cause", models.PROTECT, null=True, related_name="+", db_index=False
    )
    holder = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    held_since = models.DateTimeField(null=True)
    held_until = models.DateTimeField(null=True)
    # The colleague who was asked about it. Nobody else is handed it, or can decide it.
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    suspect = models.CharField(max_length=12, choices=Suspect, blank=True)
    suspect_detail = ExactText(blank=True)
    supported_together = models.BooleanField(default=False)

    request_key = models.BigIntegerField(db_index=True)
    claim_key = models.BigIntegerField()  # Shared by one claim's entries, across records.
    pair_key = models.BigIntegerField(db_index=True)  # Shared by repeats of a claim and passage.
    repeat_key = models.BigIntegerField(default=0)  # The same once normalised, with the reason.
    routine = models.BooleanField(default=True)  # False on a high-stakes surface, to sort first.
    turn_at = (
        models.DateTimeField()
    )  # One date for all of a request's entries, to keep them together.
    given_at = models.DateTimeField()
    dated = models.BooleanField()
    request_id = ExactText()
    excerpt = ExactText(blank=True)  # Of the claim.
    chunk_id = ExactText(blank=True)
    source_id = ExactText(blank=True)
    model = ExactText(blank=True)
    assembly_version = ExactText(blank=True)
    chunking_strategy = ExactText(blank=True)
    producing_agent = ExactText(blank=True)

    score = models.FloatField(null=True)
    scorer = ExactText(blank=True)  # Whose scale the score is on.
    complained_of = models.BooleanField(default=False)
    tier = models.SmallIntegerField(choices=Tier, default=Tier.USUAL)
    # Its open repeats, times the chance that it is a real fault. Reviewers never see this.
    expected_faults = models.FloatField(default=0.5)
    handed_by = models.CharField(max_length=8, choices=Order, blank=True)
    set_aside_because = ExactText(blank=True)
    reopened_at = models.DateTimeField(null=True)

    UNDECIDED = (State.OPEN, State.SET_ASIDE)
    # What counts as a failure. A citation that fails again after being superseded has a new entry.
    STANDING = ~models.Q(state="superseded")
    TURN = ("routine", "turn_at", "request_key", "id")
    SORTING: dict[str, tuple[str, ...]] = {
        Order.PRIORITY: ("tier", "-expected_faults", "turn_at", "request_key", "id"),
        Order.OLDEST: TURN,
        Order.NEWEST: ("-given_at", "-id"),
        Order.DRAWN: ("claim_key",),  # A hash, and so a lot that nothing about the entry sways.
    }

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(fields=["citation"], condition=_OPEN, name="one_open_entry")
        ]
        indexes = [
            models.Index(
                fields=["reason", "routine", "turn_at", "request_key", "id"],
                condition=_OPEN,
                name="entry_turn_by_reason",
            ),
            # No open entry has a decision. Only queries with no reason say so, which keeps the
            # others off this index: in it they would pass over every other reason's older entries.
            models.Index(
                fields=["routine", "turn_at", "request_key", "id"],
                condition=_OPEN & models.Q(decision__isnull=True),
                name="entry_turn",
            ),
            models.Index(
                fields=["reason", "tier", "-expected_faults", "turn_at", "request_key", "id"],
                condition=_OPEN,
                name="entry_priority_by_reason",
            ),
            models.Index(
                fields=["tier", "-expected_faults", "turn_at", "request_key", "id"],
                condition=_OPEN & models.Q(decision__isnull=True),
                name="entry_priority",
            ),
            models.Index(fields=["claim_key", "reason"], condition=_OPEN, name="entry_lot"),
            models.Index(fields=["repeat_key", "state"], name="entry_repeats"),
            models.Index(fields=["surface", "opened_at"], name="entry_by_arrival"),
            models.Index(
                fields=["closed_at", "surface", "state"],
                condition=models.Q(closed_at__isnull=False),
                name="entry_by_closing",
            ),
            models.Index(fields=["given_at", "reason", "surface", "state"], name="entry_by_date"),
            # The queue page counts from these two alone, and a list counts its rows from the first.
            models.Index(
                fields=["reason", "given_at", "repeat_key"], condition=_OPEN, name="open_by_reason"
            ),
            models.Index(
                fields=["given_at", "reason", "state"], condition=~_OPEN, name="closed_by_date"
            ),
            models.Index(
                fields=["request_key"], condition=models.Q(state="repaired"), name="entry_repaired"
            ),
            _where_set("holder", "entry_by_holder"),
            _where_set("assignee", "entry_by_assignee"),
            _where_set("decision", "entry_by_decision"),
            _where_set("follows", "entry_by_follows"),
            _where_set("cause", "entry_by_cause"),
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("entry", args=[self.pk])

    @property
    def about(self) -> reasons.Reason:
        return describe(self.reason)

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def is_undecided(self) -> bool:
        return self.state in self.UNDECIDED

    @property
    def was_remembered(self) -> bool:
        """Say whether the entry closed by itself, as a repeat of an accepted one."""
        if self.state != self.State.ACCEPTED or not self.decision:
            return False
        return self.decision.entry_id != self.pk

    @property
    def lot(self) -> float:
        """Return the entry's place in the random order, from 0 to 1."""
        return self.claim_key / LOTS

    @property
    def is_held(self) -> bool:
        return self.held_until is not None and self.held_until > timezone.now()

    def is_held_against(self, user: User) -> bool:
        return self.is_held and self.holder_id != user.pk


class Skip(models.Model):
    """Puts an entry last for one reviewer."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="skips", db_index=False)
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+")
    skipped_at = models.DateTimeField(default=timezone.now)
    note = ExactText(blank=True)  # What they had typed, for when the entry comes back.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "reviewer"], name="skip_once")]

    def __str__(self) -> str:
        return f"skip of #{self.entry_id}"


class ReasonOwner(models.Model):
    reason = ExactText(unique=True)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.reason


class Outcome(models.TextChoices):
    ACCEPT = "accept", "Accepted"
    REPAIR = "repair", "Repaired"
    ESCALATE = "escalate", "Escalated"
    UNDO = "undo", "Undone"


class Repair(models.TextChoices):
    DROP = "drop", "dropped the claim"
    NARROW = "narrow", "narrowed the claim"
    UNCITE = "uncite", "removed the citation"
    REPLACE = "replace", "replaced the passage"


class DecisionQuerySet(models.QuerySet["Decision"]):
    def standing(self) -> "DecisionQuerySet":
        return self.filter(reverses=None, reversal=None)

    def single(self) -> "DecisionQuerySet":
        """Keep the decisions that a reviewer made on the entry before them.

        Rates count only these.
        """
        return self.filter(bulk=None, repeat_of=None)


class Decision(models.Model):
    """Append-only: an undo is another row, which `reverses` this one."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="decisions")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="decisions")
    outcome = models.CharField(max_length=10, choices=Outcome)
    note = ExactText(blank=True)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)
    taken_at = models.DateTimeField(null=True)  # When the reviewer got the entry, if they held it.
    bulk = models.UUIDField(null=True)  # Shared by the parts of one bulk decision.
    reverses = models.OneToOneField("self", models.PROTECT, null=True, related_name="reversal")
    # The decision that this one carries to a repeat of its entry.
    repeat_of = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="copies", db_index=False
    )
    handed_by = models.CharField(max_length=8, choices=Order, blank=True)
    # For a drawn entry: the chance that any entry of its group had of being drawn by then.
    draw_probability = models.FloatField(null=True)
    cause = models.ForeignKey("Cause", models.PROTECT, null=True, related_name="decisions")
    # The entry's own, at the time.
    surface = models.ForeignKey(Surface, models.PROTECT, related_name="+", db_index=False)
    reason = ExactText()

    repair = models.CharField(max_length=10, choices=Repair, blank=True)
    new_claim = ExactText(blank=True)
    new_chunk = models.ForeignKey(Chunk, models.PROTECT, null=True, related_name="+")
    new_passage = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    new_source = ExactText(blank=True)
    recheck = models.CharField(max_length=20, blank=True)  # What checking the repair gave.
    overruled = models.BooleanField(default=False)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        indexes = [
            _where_set("bulk", "decision_by_bulk"),
            _where_set("repeat_of", "decision_by_original"),
            models.Index(
                fields=["surface", "id"],
                condition=models.Q(bulk__isnull=True, repeat_of__isnull=True),
                name="decision_single",
            ),
            models.Index(
                fields=["surface", "made_at"],
                condition=models.Q(draw_probability__isnull=False),
                name="decision_drawn",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_outcome_display()} #{self.entry_id}"

    @property
    def about(self) -> reasons.Reason:
        return describe(self.reason)

    @property
    def stands(self) -> bool:
        return self.outcome != Outcome.UNDO and not hasattr(self, "reversal")

    @property
    def rewrites_claim(self) -> bool:
        return self.repair in (Repair.DROP, Repair.NARROW)
