"""The thumbs up or down that a record carries."""

from collections.abc import Mapping

from citations.formats import values
from citations.formats.errors import expected
from citations.formats.fields import squeezed
from citations.records import Feedback, Rating

LONGEST_COMMENT = 10_000
_RATINGS = {
    **dict.fromkeys(("up", "thumbsup", "👍"), Rating.UP),
    **dict.fromkeys(("down", "thumbsdown", "👎"), Rating.DOWN),
}


def read_feedback(fields: values.Fields) -> Feedback | None:
    """Read the field `feedback`: a rating alone, or an object with a rating and a comment.

    Teams keep other things under that name too, so any other value is no error.
    """
    given = values.unpacked(_named(fields, "feedback"))
    if not isinstance(given, Mapping):
        return Feedback(rating) if (rating := _rating(given)) else None
    if values.is_blank(said := _named(given, "rating")):
        return None
    if not (rating := _rating(said)):
        raise expected("feedback.rating", "up or down", said)
    return Feedback(
        rating, values.name(_named(given, "comment"), "feedback.comment", LONGEST_COMMENT)
    )


def _named(fields: values.Fields, name: str) -> object:
    return next((value for key, value in fields.items() if squeezed(str(key)) == name), None)


def _rating(said: object) -> Rating | None:
    return _RATINGS.get(squeezed(said) or said.strip()) if isinstance(said, str) else None
