import pytest

from reviewqueue.models import Answer, Chunk, Citation, Claim, Content, Entry, Surface, Verdict
from reviewqueue.queries.fetching import fetch
from tests.making import failure, queued


@pytest.mark.parametrize(
    "model", [Answer, Chunk, Citation, Claim, Content, Entry, Surface, Verdict]
)
def test_rows_are_as_a_queryset_gives_them(db, model):
    def columns(rows):
        fields = model._meta.concrete_fields
        return [[repr(getattr(row, field.attname)) for field in fields] for row in rows]

    queued(*(failure(claim=f"Claim {n} \x00 \ud83d é", metadata={"n": n}) for n in range(3)))
    stored = list(model.objects.order_by("pk"))
    assert stored
    assert columns(fetch(model, "id", [row.pk for row in reversed(stored)])) == columns(stored)
    assert columns(fetch(model, "id", [stored[-1].pk, 2**62])) == columns(stored[-1:])
