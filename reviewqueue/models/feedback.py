from django.db import models
from django.utils import timezone

from citations.records import Rating
from reviewqueue.models.fields import ExactText
from reviewqueue.models.surfaces import Surface


class Feedback(models.Model):
    """What an answer's own user thought of it. It may arrive before the answer does."""

    # Null until the answer arrives, unless the sender named the surface.
    surface = models.ForeignKey(Surface, models.CASCADE, null=True, related_name="+")
    request_id = ExactText()
    id_key = models.BigIntegerField(db_index=True)  # A hash of the request id alone.
    rating = models.CharField(max_length=4, choices=[(one.value, one.value) for one in Rating])
    comment = ExactText(blank=True)
    given_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"thumbs {self.rating}"

    @property
    def is_complaint(self) -> bool:
        return self.rating == Rating.DOWN
