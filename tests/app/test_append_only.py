"""The database's own refusals, tried in SQL so that no code of ours stands in between."""

import pytest
from django.db import IntegrityError, connection, transaction

from reviewqueue.models import Answer, Comment, Content, Decision, Event, Judgement, Verdict
from tests.making import answer, failure, queued, repair

GUARDED = (Content, Verdict, Judgement, Decision, Event, Comment)


@pytest.fixture
def history(reviewer, judge):
    [entry] = queued(answer(), failure())
    repair(entry, reviewer, note="A note")
    Comment.objects.create(entry=entry, author=reviewer, text="A comment")


def refused(sql, *values):
    with (
        pytest.raises(IntegrityError, match="append-only"),
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        cursor.execute(sql, values)


def another_value(field):
    kind = field.get_internal_type()
    values = {"DateTimeField": "2020-01-01 00:00:00", "BinaryField": b"7", "UUIDField": "7" * 32}
    return True if kind == "BooleanField" else values.get(kind, "7777")


def test_no_column_can_be_changed_and_no_row_deleted(history):
    for model in GUARDED:
        table = model._meta.db_table
        refused(f"DELETE FROM {table}")
        for field in model._meta.fields:
            refused(f'UPDATE {table} SET "{field.column}" = %s', another_value(field))


def test_a_change_cannot_ride_along_with_an_erasure(history):
    blank = "UPDATE reviewqueue_verdict SET detail = '', facts = '{}', reply_id = NULL"
    refused(f"{blank}, result = 'yes'")
    with connection.cursor() as cursor:
        cursor.execute(blank)
    assert not Verdict.objects.exclude(reply=None).exists()


def test_an_answer_cannot_be_given_another_prompt(history):
    other = Content.objects.exclude(pk=Answer.objects.exclude(prompt=None).get().prompt_id)[0]
    refused("UPDATE reviewqueue_answer SET prompt_id = %s", other.pk)
    refused("UPDATE reviewqueue_answer SET prompt_id = NULL")


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("when", ["after the migrations", "after a test's flush"])
def test_every_trigger_is_there(when):
    listing = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal",
    }
    with connection.cursor() as cursor:
        cursor.execute(listing[connection.vendor])
        found = {name for (name,) in cursor.fetchall()}
    names = [model._meta.model_name for model in GUARDED]
    wanted = {f"refuse_{name}_{verb}" for name in names for verb in ("update", "delete")}
    assert found == wanted | {"refuse_answer_update"}
    Event.objects.create(topic="settings", summary="A row for the flush to remove")
