from typing import Any

from django.db import migrations, models

import reviewqueue.models.fields


def close_erased(apps: Any, editor: Any) -> None:
    """Entries that an erasure left open are closed as of that erasure."""
    answers = apps.get_model("reviewqueue", "Answer").objects.filter(pk=models.OuterRef("answer"))
    apps.get_model("reviewqueue", "Entry").objects.filter(
        state="open", answer__erased_at__isnull=False
    ).update(
        state="erased",
        closed_at=models.Subquery(answers.values("erased_at")),
        holder=None,
        held_until=None,
    )


class Migration(migrations.Migration):
    dependencies = [
        ("reviewqueue", "0004_receipts_and_former_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="headers",
            field=reviewqueue.models.fields.ExactJSON(default=list),
        ),
        migrations.AddField(
            model_name="upload",
            name="surfaces",
            field=reviewqueue.models.fields.ExactJSON(default=list),
        ),
        migrations.AlterField(
            model_name="entry",
            name="state",
            field=models.CharField(
                choices=[
                    ("open", "Open"),
                    ("accepted", "Accepted"),
                    ("repaired", "Repaired"),
                    ("escalated", "Escalated"),
                    ("superseded", "Superseded"),
                    ("erased", "Erased"),
                ],
                default="open",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(("erased_at__isnull", False)),
                fields=["request_key"],
                name="answer_erased",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "repaired")),
                fields=["request_key"],
                name="entry_repaired",
            ),
        ),
        migrations.RunPython(close_erased, migrations.RunPython.noop),
    ]
