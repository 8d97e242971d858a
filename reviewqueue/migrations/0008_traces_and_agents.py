"""Traces that are arriving, and the agent and session of an answer where queries need them."""

from importlib import import_module

import django.db.models.deletion
from django.db import migrations, models

import reviewqueue.models.fields

triggers = import_module("reviewqueue.migrations.0002_append_only")


class Migration(migrations.Migration):
    dependencies = [
        ("reviewqueue", "0007_withdrawn_causes"),
    ]

    operations = [
        migrations.RunPython(triggers.drop, triggers.create),
        migrations.CreateModel(
            name="Trace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BigIntegerField(unique=True)),
                ("trace_id", models.CharField(max_length=32)),
                ("request_id", reviewqueue.models.fields.ExactText()),
                ("surface_name", reviewqueue.models.fields.ExactText()),
                (
                    "naming",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Nothing"),
                            (1, "Any Service"),
                            (2, "Calling Service"),
                            (3, "Token"),
                            (4, "Attribute"),
                        ]
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("answered", "Answered"),
                            ("unanswered", "Unanswered"),
                            ("erased", "Erased"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("has_root", models.BooleanField(default=False)),
                ("spans", models.PositiveIntegerField(default=0)),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField(db_index=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("convention", models.CharField(blank=True, max_length=30)),
                ("cause", models.CharField(blank=True, max_length=20)),
                ("detail", reviewqueue.models.fields.ExactText(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="TracePart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.BigIntegerField()),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="answer",
            name="session_key",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="answertally",
            name="producing_agent",
            field=reviewqueue.models.fields.ExactText(blank=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="producing_agent",
            field=reviewqueue.models.fields.ExactText(blank=True),
        ),
        migrations.AddField(
            model_name="rule",
            name="producing_agent",
            field=reviewqueue.models.fields.ExactText(blank=True),
        ),
        migrations.AddField(
            model_name="surface",
            name="trace_url",
            field=reviewqueue.models.fields.ExactText(blank=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="unanswered",
            field=reviewqueue.models.fields.ExactJSON(default=list),
        ),
        migrations.AddField(
            model_name="user",
            name="reset_asked_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(("session_key__isnull", False)),
                fields=["session_key", "given_at"],
                name="answer_by_session",
            ),
        ),
        migrations.AddField(
            model_name="trace",
            name="answer",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="reviewqueue.answer",
            ),
        ),
        migrations.AddField(
            model_name="trace",
            name="surface",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviewqueue.surface",
            ),
        ),
        migrations.AddField(
            model_name="tracepart",
            name="trace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="parts",
                to="reviewqueue.trace",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="trace_due"
            ),
        ),
        migrations.RunPython(triggers.create, triggers.drop),
    ]
