"""Repeats, the priority order, setting aside and feedback. Stored entries get their places."""

from importlib import import_module

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import reviewqueue.models.fields
from reviewqueue.migrations._columns import AddColumn
from reviewqueue.migrations._ordering import fill_entries

triggers = import_module("reviewqueue.migrations.0002_append_only")


class Migration(migrations.Migration):
    dependencies = [
        ("reviewqueue", "0009_fill_agents_and_sessions"),
    ]

    operations = [
        migrations.RunPython(triggers.drop, triggers.create),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("request_id", reviewqueue.models.fields.ExactText()),
                ("id_key", models.BigIntegerField(db_index=True)),
                (
                    "rating",
                    models.CharField(choices=[("up", "up"), ("down", "down")], max_length=4),
                ),
                ("comment", reviewqueue.models.fields.ExactText(blank=True)),
                ("given_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        AddColumn(
            model_name="answer",
            name="complained_of",
            field=models.BooleanField(default=False),
        ),
        AddColumn(
            model_name="decision",
            name="draw_probability",
            field=models.FloatField(null=True),
        ),
        AddColumn(
            model_name="decision",
            name="handed_by",
            field=models.CharField(
                blank=True,
                choices=[
                    ("priority", "Priority"),
                    ("oldest", "Oldest"),
                    ("newest", "Newest"),
                    ("drawn", "Drawn"),
                ],
                max_length=8,
            ),
        ),
        AddColumn(
            model_name="decision",
            name="repeat_of",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="copies",
                to="reviewqueue.decision",
            ),
        ),
        AddColumn(
            model_name="entry",
            name="complained_of",
            field=models.BooleanField(default=False),
        ),
        AddColumn(
            model_name="entry",
            name="expected_faults",
            field=models.FloatField(default=0.5),
        ),
        AddColumn(
            model_name="entry",
            name="handed_by",
            field=models.CharField(
                blank=True,
                choices=[
                    ("priority", "Priority"),
                    ("oldest", "Oldest"),
                    ("newest", "Newest"),
                    ("drawn", "Drawn"),
                ],
                max_length=8,
            ),
        ),
        AddColumn(
            model_name="entry",
            name="reopened_at",
            field=models.DateTimeField(null=True),
        ),
        AddColumn(
            model_name="entry",
            name="repeat_key",
            field=models.BigIntegerField(default=0),
        ),
        AddColumn(
            model_name="entry",
            name="score",
            field=models.FloatField(null=True),
        ),
        AddColumn(
            model_name="entry",
            name="scorer",
            field=reviewqueue.models.fields.ExactText(blank=True),
        ),
        AddColumn(
            model_name="entry",
            name="set_aside_because",
            field=reviewqueue.models.fields.ExactText(blank=True),
        ),
        AddColumn(
            model_name="entry",
            name="tier",
            field=models.SmallIntegerField(
                choices=[(0, "Urgent"), (1, "High Stakes"), (2, "Complained Of"), (3, "Usual")],
                default=3,
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="notice",
            name="reason",
            field=reviewqueue.models.fields.ExactText(blank=True),
        ),
        migrations.AddField(
            model_name="notice",
            name="surface",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="reviewqueue.surface",
            ),
        ),
        migrations.AddField(
            model_name="surface",
            name="chances",
            field=reviewqueue.models.fields.ExactJSON(default=dict),
        ),
        migrations.AddField(
            model_name="surface",
            name="fitted_up_to",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="surface",
            name="remember_accepts",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="surface",
            name="review_within_hours",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="surface",
            name="set_aside_after_days",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="priority_turns",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="appliedthreshold",
            name="partial",
            field=models.FloatField(null=True),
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
                    ("set_aside", "Set aside"),
                ],
                default="open",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="topic",
            field=models.CharField(
                choices=[
                    ("accounts", "Accounts"),
                    ("settings", "Settings"),
                    ("queue", "Queue"),
                    ("causes", "Causes"),
                    ("imports", "Imports"),
                    ("exports", "Exports"),
                    ("erasure", "Erasure"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="notice",
            name="cause",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="notices",
                to="reviewqueue.cause",
            ),
        ),
        migrations.AlterField(
            model_name="notice",
            name="event",
            field=models.CharField(
                choices=[
                    ("assigned", "Assigned to you"),
                    ("regressed", "Regressed"),
                    ("overdue", "Overdue"),
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(fill_entries, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("repeat_of__isnull", False)),
                fields=["repeat_of"],
                name="decision_by_original",
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("bulk__isnull", True), ("repeat_of__isnull", True)),
                fields=["surface", "id"],
                name="decision_single",
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("draw_probability__isnull", False)),
                fields=["surface", "made_at"],
                name="decision_drawn",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "open")),
                fields=["reason", "tier", "-expected_faults", "turn_at", "request_key", "id"],
                name="entry_priority_by_reason",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "open"), ("decision__isnull", True)),
                fields=["tier", "-expected_faults", "turn_at", "request_key", "id"],
                name="entry_priority",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "open")),
                fields=["claim_key", "reason"],
                name="entry_lot",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["repeat_key", "state"], name="entry_repeats"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["surface", "opened_at"], name="entry_by_arrival"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("closed_at__isnull", False)),
                fields=["closed_at", "surface", "state"],
                name="entry_by_closing",
            ),
        ),
        migrations.AddField(
            model_name="feedback",
            name="surface",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="reviewqueue.surface",
            ),
        ),
        migrations.RunPython(triggers.create, triggers.drop),
    ]
