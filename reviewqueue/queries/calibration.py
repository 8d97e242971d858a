from collections.abc import Iterator

from django.db.models import QuerySet

from reviewqueue.models import Sample, User
from reviewqueue.queries.exports import Row, moment
from reviewqueue.queries.paging import pages

SAMPLE_COLUMNS = (
    *("id", "claim", "passage", "label", "supported", "source", "gate", "surface", "labeller"),
    *("bulk", "created_at"),
)


def samples_for(user: User) -> QuerySet[Sample]:
    return Sample.objects.filter(user.scope())


def sample_rows(user: User) -> Iterator[Row]:
    for page in pages(samples_for(user).select_related("passage", "surface", "labeller")):
        yield from map(sample_row, page)


def sample_row(sample: Sample) -> Row:
    return {
        "id": sample.pk,
        "claim": sample.claim,
        "passage": sample.passage and sample.passage.text,
        "label": "yes" if sample.supported else "no",
        "supported": sample.supported,
        "source": sample.source,
        "gate": sample.gate,
        "surface": sample.surface and sample.surface.name,
        "labeller": sample.labeller and sample.labeller.username,
        "bulk": sample.bulk,
        "created_at": moment(sample.created_at),
    }
