"""Single sign-on, comments, assignments, guidelines and second looks."""

from importlib import import_module
from typing import Any

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import reviewqueue.models.fields

triggers = import_module("reviewqueue.migrations.0002_append_only")

_KEPT = ("id", "entry_id", "cause_id", "author_id", "asked_id", "created_at")
_FUNCTION = triggers._FUNCTION.replace("reviewqueue_refuse", "reviewqueue_refuse_comment")


def guard_comments(apps: Any, editor: Any) -> None:
    """Comments are append-only too. Their function is their own, so `triggers.drop` leaves it."""
    dialect = triggers._DIALECTS[editor.connection.vendor]
    refuse = dialect["refuse"].replace("reviewqueue_refuse", "reviewqueue_refuse_comment")
    if editor.connection.vendor == "postgresql":
        editor.execute(_FUNCTION)
    same = [f"NEW.{column} {dialect['same']} OLD.{column}" for column in _KEPT]
    erasure = " AND ".join([*same, "NEW.text = ''"])
    for operation, allowed in (("update", erasure), ("delete", "FALSE")):
        editor.execute(
            f"CREATE TRIGGER refuse_comment_{operation} BEFORE {operation} ON reviewqueue_comment "
            f"FOR EACH ROW WHEN (NOT ({allowed})) {refuse}"
        )


def unguard_comments(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION reviewqueue_refuse_comment CASCADE")
        return
    for operation in ("update", "delete"):
        editor.execute(f"DROP TRIGGER refuse_comment_{operation}")


class Migration(migrations.Migration):
    dependencies = [
        ("reviewqueue", "0010_volume"),
    ]

    operations = [
        migrations.RunPython(triggers.drop, triggers.create),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", reviewqueue.models.fields.ExactText(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="GroupMapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("group", reviewqueue.models.fields.ExactText(unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("reviewer", "Reviewer"),
                            ("owner", "Owner"),
                            ("manager", "Manager"),
                            ("admin", "Admin"),
                        ],
                        max_length=10,
                    ),
                ),
            ],
            options={
                "ordering": ["group"],
            },
        ),
        migrations.CreateModel(
            name="Guideline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", reviewqueue.models.fields.ExactText(blank=True)),
                ("text", reviewqueue.models.fields.ExactText(blank=True)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", reviewqueue.models.fields.ExactText()),
                ("subject", reviewqueue.models.fields.ExactText()),
                ("is_mapped", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="OwnReason",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", reviewqueue.models.fields.ExactText(unique=True)),
                ("title", reviewqueue.models.fields.ExactText(blank=True)),
                ("meaning", reviewqueue.models.fields.ExactText(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Route",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", reviewqueue.models.fields.ExactText()),
            ],
        ),
        migrations.CreateModel(
            name="SecondLook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("sampled", "Sampled"),
                            ("asked", "Asked"),
                            ("disputed", "Disputed"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("agreed", "Agreed"),
                            ("differs", "Differs"),
                            ("upheld", "Upheld"),
                            ("overturned", "Overturned"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("taken_at", models.DateTimeField(null=True)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("accept", "Accepted"),
                            ("repair", "Repaired"),
                            ("escalate", "Escalated"),
                            ("undo", "Undone"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", reviewqueue.models.fields.ExactText(blank=True)),
                ("looked_at", models.DateTimeField(null=True)),
                ("settled_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="taken_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="assignee",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="held_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="notice",
            name="entry",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="reviewqueue.entry",
            ),
        ),
        migrations.AddField(
            model_name="surface",
            name="second_look_share",
            field=models.FloatField(
                default=0.0,
                validators=[
                    django.core.validators.MinValueValidator(0.0),
                    django.core.validators.MaxValueValidator(1.0),
                ],
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="blind_to",
            field=models.BigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="earmark",
            field=models.BigIntegerField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="notice",
            name="event",
            field=models.CharField(
                choices=[
                    ("assigned", "Assigned to you"),
                    ("regressed", "Regressed"),
                    ("overdue", "Overdue"),
                    ("asked", "A question for you"),
                    ("mentioned", "You were mentioned"),
                    ("answered", "Your question was answered"),
                    ("returned", "Your question came back"),
                    ("differs", "Two reviewers differ"),
                    ("settled", "A difference was settled"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("assignee__isnull", False)),
                fields=["assignee"],
                name="entry_by_assignee",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="asked",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="author",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="cause",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="comments",
                to="reviewqueue.cause",
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="entry",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="comments",
                to="reviewqueue.entry",
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="comment",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="reviewqueue.comment",
            ),
        ),
        migrations.AddField(
            model_name="groupmapping",
            name="surfaces",
            field=models.ManyToManyField(blank=True, related_name="+", to="reviewqueue.surface"),
        ),
        migrations.AddField(
            model_name="guideline",
            name="author",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="guideline",
            name="read_by",
            field=models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="guideline",
            name="surface",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="reviewqueue.surface",
            ),
        ),
        migrations.AddField(
            model_name="identity",
            name="user",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="identity",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="route",
            name="reviewer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="secondlook",
            name="barred",
            field=models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="secondlook",
            name="decision",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="second_looks",
                to="reviewqueue.decision",
            ),
        ),
        migrations.AddField(
            model_name="secondlook",
            name="entry",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="second_looks",
                to="reviewqueue.entry",
            ),
        ),
        migrations.AddField(
            model_name="secondlook",
            name="reviewer",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="secondlook",
            name="settled_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="secondlook",
            name="surface",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviewqueue.surface",
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="look",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="reviewqueue.secondlook",
            ),
        ),
        migrations.AddConstraint(
            model_name="guideline",
            constraint=models.UniqueConstraint(fields=("surface", "reason"), name="guideline_once"),
        ),
        migrations.AddConstraint(
            model_name="guideline",
            constraint=models.UniqueConstraint(
                condition=models.Q(("surface", None)),
                fields=("reason",),
                name="guideline_for_all_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(fields=("issuer", "subject"), name="identity_once"),
        ),
        migrations.AddConstraint(
            model_name="route",
            constraint=models.UniqueConstraint(fields=("reason", "reviewer"), name="routed_once"),
        ),
        migrations.RunPython(triggers.create, triggers.drop),
        migrations.RunPython(guard_comments, unguard_comments),
    ]
