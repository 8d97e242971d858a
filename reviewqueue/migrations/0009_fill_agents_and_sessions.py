"""Copies the agent and the session of stored answers to where queries look for them."""

from itertools import islice
from typing import Any

from django.db import migrations, models

from citations.records import named_in
from reviewqueue import keys


def fill(apps: Any, editor: Any) -> None:
    answers = apps.get_model("reviewqueue", "Answer").objects
    agent = models.Subquery(answers.filter(pk=models.OuterRef("answer")).values("producing_agent"))
    for model in ("Entry", "AnswerTally"):
        rows = apps.get_model("reviewqueue", model).objects
        rows.exclude(answer__producing_agent="").update(producing_agent=agent)
    ids = iter(answers.filter(metadata__icontains="session").values_list("pk", flat=True))
    while page := list(islice(ids, 500)):
        found = list(answers.filter(pk__in=page).only("surface_id", "metadata"))
        for answer in found:
            session_id = named_in(answer.metadata, "session_id")
            answer.session_key = keys.session_key(answer.surface_id, session_id)
        answers.bulk_update(found, ["session_key"])


class Migration(migrations.Migration):
    dependencies = [("reviewqueue", "0008_traces_and_agents")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
