"""What was logged. These rows are written once; only erasure changes them."""

import zlib
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from citations.records import Kind, Reading, named_in
from reviewqueue.models.fields import ExactJSON, ExactText
from reviewqueue.models.surfaces import Surface


class Content(models.Model):
    """A prompt, chunk or judge reply: compressed bytes, stored once per surface."""

    # Null for labelled pairs that belong to no surface.
    surface = models.ForeignKey(
        Surface, models.PROTECT, null=True, related_name="+", db_index=False
    )
    sha256 = models.CharField(max_length=64)  # Blank once erased, so the text can be stored anew.
    data = models.BinaryField()
    size = models.PositiveIntegerField()  # In bytes, before compression.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sha256", "surface"], condition=models.Q(size__gt=0), name="content_once"
            )
        ]

    def __str__(self) -> str:
        return self.sha256 or "erased"

    @property
    def encoded(self) -> bytes:
        return zlib.decompress(self.data) if self.size else b""

    @cached_property
    def text(self) -> str:
        return self.encoded.decode("utf-8", "surrogatepass")


def text_of(content: Content | None) -> str:
    """Return a content row's text. Empty text has no row, so None gives blank."""
    return content.text if content else ""


class Answer(models.Model):
    """One record: a logged model call, or one failure row about such a call."""

    surface = models.ForeignKey(Surface, models.PROTECT, related_name="answers", db_index=False)
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in Kind])
    request_id = ExactText()
    request_key = models.BigIntegerField()  # Shared by all records of a surface and request id.
    identity = models.CharField(max_length=32)  # Equal identities are a duplicate or a conflict.
    fingerprint = models.CharField(max_length=64)
    given_at = models.DateTimeField()
    dated = models.BooleanField()  # False when `given_at` is only the time of arrival.
    received_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(null=True)

    prompt = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    prompt_is_chat = models.BooleanField(default=False)
    prompt_truncated = models.BooleanField(default=False)
    prompt_url = ExactText(blank=True)
    context_span = ExactJSON(null=True)
    normalised_sha256 = models.CharField(max_length=64, blank=True)
    normaliser_version = models.CharField(max_length=10, blank=True)

    question = ExactText(blank=True)
    text = ExactText(blank=True)
    model = ExactText(blank=True)
    assembly_version = ExactText(blank=True)
    chunking_strategy = ExactText(blank=True)
    producing_agent = ExactText(blank=True)
    metadata = ExactJSON(default=dict)
    session_key = models.BigIntegerField(null=True)  # Shared by the turns of one `session_id`.
    imported_reason = ExactText(blank=True)
    # The settings that it was read with. Null for an answer stored by a release that had none.
    settings = ExactJSON(null=True)
    own_settings = ExactJSON(default=dict)  # Those of them that the record itself gave.

    # The surface's policy at the time of arrival.
    judging_probability = models.FloatField(default=1.0)
    sampled = models.BooleanField(default=True)
    enforced = models.BooleanField(default=False)
    complained_of = models.BooleanField(default=False)  # Its user gave it a thumbs down.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["request_key", "identity"], name="answer_once")
        ]
        indexes = [
            models.Index(fields=["surface", "given_at"], name="answer_by_date"),
            models.Index(
                fields=["session_key", "given_at"],
                condition=models.Q(session_key__isnull=False),
                name="answer_by_session",
            ),
            models.Index(
                fields=["request_key"],
                condition=models.Q(erased_at__isnull=False),
                name="answer_erased",
            ),
        ]

    def __str__(self) -> str:
        return self.request_id

    def get_absolute_url(self) -> str:
        return reverse("answer", args=[self.pk])

    @property
    def session_id(self) -> str:
        return named_in(self.metadata, "session_id")

    @property
    def user_id(self) -> str:
        return named_in(self.metadata, "user_id")

    @property
    def is_failure(self) -> bool:
        return self.kind == Kind.FAILURE

    @property
    def reading(self) -> Reading:
        return Reading(**self.settings or {})

    @property
    def own_reading(self) -> Reading:
        return Reading(**self.own_settings)

    @property
    def is_to_be_judged(self) -> bool:
        return (self.sampled or self.complained_of) and not self.is_failure

    @property
    def may_be_held(self) -> bool:
        return self.enforced and self.surface.enforces


class Chunk(models.Model):
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="chunks")
    index = models.PositiveIntegerField()
    content = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    chunk_id = ExactText(blank=True)
    marker = ExactText(blank=True)
    source_id = ExactText(blank=True)
    title = ExactText(blank=True)
    url = ExactText(blank=True)
    document_version = ExactText(blank=True)
    locator = ExactText(blank=True)
    sha256 = ExactText(blank=True)  # As pinned by the sender.
    position = models.IntegerField(null=True)
    rank = models.IntegerField(null=True)
    score = models.FloatField(null=True)
    retrieved_at = ExactText(blank=True)
    label = ExactText(blank=True)  # What the prompt or the answer's way of counting calls it.

    def __str__(self) -> str:
        return self.chunk_id or self.handle

    @property
    def text(self) -> str:
        return text_of(self.content)

    @property
    def handle(self) -> str:
        """Return what a marker in the answer calls this chunk."""
        return self.label or self.marker or self.chunk_id or str(self.index + 1)


class Claim(models.Model):
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="claims")
    index = models.PositiveIntegerField()
    text = ExactText(blank=True)
    span = ExactJSON(null=True)
    label = ExactText(blank=True)  # The sender's `claim_id`.
    confidence = models.FloatField(null=True)
    verification_status = ExactText(blank=True)

    def __str__(self) -> str:
        return self.text


class Citation(models.Model):
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="citations")
    index = models.PositiveIntegerField()
    cited_id = ExactText(blank=True)  # As the model wrote it.
    quote = ExactText(null=True)
    written = ExactJSON(default=dict)  # Its remaining fields, where the record had them.
    chunk = models.ForeignKey(Chunk, models.CASCADE, null=True, related_name="+")
    # The chunk as the model saw it.
    passage = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    heading = ExactText(blank=True)  # What the prompt showed with it, such as a title and a date.
    excerpt_only = models.BooleanField(default=False)  # The provider returned only its start.

    def __str__(self) -> str:
        return self.cited_id

    @property
    def resolved_id(self) -> str:
        return (self.chunk and self.chunk.chunk_id) or self.cited_id

    @property
    def passage_text(self) -> str:
        return text_of(self.passage)
