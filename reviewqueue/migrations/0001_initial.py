import uuid

import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import reviewqueue.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("answer", "answer"), ("failure", "failure")], max_length=10
                    ),
                ),
                ("request_id", reviewqueue.models.fields.ExactText()),
                ("request_key", models.BigIntegerField()),
                ("identity", models.CharField(max_length=32)),
                ("fingerprint", models.CharField(max_length=64)),
                ("given_at", models.DateTimeField()),
                ("dated", models.BooleanField()),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("erased_at", models.DateTimeField(null=True)),
                ("prompt_is_chat", models.BooleanField(default=False)),
                ("prompt_truncated", models.BooleanField(default=False)),
                ("prompt_url", reviewqueue.models.fields.ExactText(blank=True)),
                ("context_span", reviewqueue.models.fields.ExactJSON(null=True)),
                ("normalised_sha256", models.CharField(blank=True, max_length=64)),
                ("normaliser_version", models.CharField(blank=True, max_length=10)),
                ("question", reviewqueue.models.fields.ExactText(blank=True)),
                ("text", reviewqueue.models.fields.ExactText(blank=True)),
                ("model", reviewqueue.models.fields.ExactText(blank=True)),
                ("assembly_version", reviewqueue.models.fields.ExactText(blank=True)),
                ("chunking_strategy", reviewqueue.models.fields.ExactText(blank=True)),
                ("producing_agent", reviewqueue.models.fields.ExactText(blank=True)),
                ("metadata", reviewqueue.models.fields.ExactJSON(default=dict)),
                ("imported_reason", reviewqueue.models.fields.ExactText(blank=True)),
                ("judging_probability", models.FloatField(default=1.0)),
                ("sampled", models.BooleanField(default=True)),
                ("enforced", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Content",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                ("data", models.BinaryField()),
                ("size", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", reviewqueue.models.fields.ExactText()),
                ("url", reviewqueue.models.fields.ExactText()),
                (
                    "format",
                    models.CharField(
                        choices=[
                            ("standard", "Signed JSON (Standard Webhooks)"),
                            ("slack", "Slack message"),
                        ],
                        default="standard",
                        max_length=10,
                    ),
                ),
                ("events", reviewqueue.models.fields.ExactJSON(default=list)),
                ("surface_ids", reviewqueue.models.fields.ExactJSON(default=list)),
                ("enabled", models.BooleanField(default=True)),
                ("gone", models.BooleanField(default=False)),
                ("secret", models.CharField(blank=True, max_length=100)),
                ("old_secret", models.CharField(blank=True, max_length=100)),
                ("old_secret_until", models.DateTimeField(null=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("resting_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("busy_until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="JudgeState",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300, unique=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("working", "Working"),
                            ("unavailable", "Unavailable"),
                            ("paused", "Paused"),
                        ],
                        default="working",
                        max_length=12,
                    ),
                ),
                ("message", reviewqueue.models.fields.ExactText(blank=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("test_asked_at", models.DateTimeField(null=True)),
                ("test_result", reviewqueue.models.fields.ExactJSON(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="JudgeVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32, unique=True)),
                ("name", models.CharField(max_length=300)),
                ("model", models.CharField(max_length=300)),
                ("prompt_version", models.CharField(max_length=100)),
                ("yes_threshold", models.FloatField(null=True)),
                ("partial_threshold", models.FloatField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="PairSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", reviewqueue.models.fields.ExactText()),
                ("is_random", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Surface",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", reviewqueue.models.fields.ExactText(unique=True)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("shadow", "Shadow: log verdicts, queue nothing"),
                            ("review", "Review: queue failures"),
                            (
                                "enforce",
                                "Enforce: queue failures, and tell callers to hold the answer",
                            ),
                        ],
                        default="review",
                        max_length=10,
                    ),
                ),
                ("high_stakes", models.BooleanField(default=False)),
                (
                    "judged_share",
                    models.FloatField(
                        default=1.0,
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                    ),
                ),
                ("judge", models.CharField(blank=True, max_length=300)),
                ("queue_uncited", models.BooleanField(default=False)),
                ("queue_supported_together", models.BooleanField(default=True)),
                (
                    "false_pass_limit",
                    models.FloatField(
                        default=0.3,
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                    ),
                ),
                ("audit_answers", models.BooleanField(default=False)),
                ("audit_judge", models.CharField(blank=True, max_length=300)),
                (
                    "audit_threshold",
                    models.FloatField(
                        default=0.7,
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                    ),
                ),
                ("reference_notes", reviewqueue.models.fields.ExactText(blank=True)),
                ("retention_days", models.PositiveIntegerField(null=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("reviewer", "Reviewer"),
                            ("owner", "Owner"),
                            ("manager", "Manager"),
                            ("admin", "Admin"),
                        ],
                        default="reviewer",
                        max_length=10,
                    ),
                ),
                ("limited", models.BooleanField(default=False)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
                (
                    "surfaces",
                    models.ManyToManyField(blank=True, related_name="+", to="reviewqueue.surface"),
                ),
            ],
            options={
                "ordering": ["username"],
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="AccessLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("first_admin", "First Admin"),
                            ("set_password", "Set Password"),
                            ("reset_password", "Reset Password"),
                            ("sign_in", "Sign In"),
                        ],
                        max_length=20,
                    ),
                ),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Announced",
            fields=[
                (
                    "answer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="reviewqueue.answer",
                    ),
                ),
                ("statuses", reviewqueue.models.fields.ExactJSON(default=list)),
                ("released", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Cause",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", reviewqueue.models.fields.ExactText()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("chunking", "Chunking"),
                            ("truncation", "Truncation"),
                            ("ranking", "Ranking"),
                            ("parsing", "Parsing"),
                            ("stale_index", "Stale index"),
                            ("generation", "Generation"),
                            ("judge", "Judge"),
                            ("other", "Other"),
                        ],
                        default="other",
                        max_length=12,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("in_progress", "In progress"),
                            ("fixed", "Fixed"),
                            ("regressed", "Regressed"),
                            ("wont_fix", "Won't fix"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("notes", reviewqueue.models.fields.ExactText(blank=True)),
                ("ticket_url", reviewqueue.models.fields.ExactText(blank=True)),
                ("fixed_at", models.DateTimeField(null=True)),
                ("fixed_version", reviewqueue.models.fields.ExactText(blank=True)),
                ("regressed_at", models.DateTimeField(null=True)),
                ("total_fix", models.BooleanField(default=False)),
                ("rate_limit", models.FloatField(null=True)),
                ("weekly_limit", models.PositiveIntegerField(null=True)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="merged",
                        to="reviewqueue.cause",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="causes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("chunk_id", reviewqueue.models.fields.ExactText(blank=True)),
                ("marker", reviewqueue.models.fields.ExactText(blank=True)),
                ("source_id", reviewqueue.models.fields.ExactText(blank=True)),
                ("title", reviewqueue.models.fields.ExactText(blank=True)),
                ("url", reviewqueue.models.fields.ExactText(blank=True)),
                ("document_version", reviewqueue.models.fields.ExactText(blank=True)),
                ("locator", reviewqueue.models.fields.ExactText(blank=True)),
                ("sha256", reviewqueue.models.fields.ExactText(blank=True)),
                ("position", models.IntegerField(null=True)),
                ("rank", models.IntegerField(null=True)),
                ("score", models.FloatField(null=True)),
                ("retrieved_at", reviewqueue.models.fields.ExactText(blank=True)),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="reviewqueue.answer",
                    ),
                ),
                (
                    "content",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.content",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("text", reviewqueue.models.fields.ExactText(blank=True)),
                ("span", reviewqueue.models.fields.ExactJSON(null=True)),
                ("label", reviewqueue.models.fields.ExactText(blank=True)),
                ("confidence", models.FloatField(null=True)),
                ("verification_status", reviewqueue.models.fields.ExactText(blank=True)),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="claims",
                        to="reviewqueue.answer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Citation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("cited_id", reviewqueue.models.fields.ExactText(blank=True)),
                ("quote", reviewqueue.models.fields.ExactText(null=True)),
                ("written", reviewqueue.models.fields.ExactJSON(default=dict)),
                (
                    "chunk",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="reviewqueue.chunk",
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="citations",
                        to="reviewqueue.claim",
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.content",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="answer",
            name="prompt",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviewqueue.content",
            ),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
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
                ("made_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("bulk", models.UUIDField(null=True)),
                ("reason", reviewqueue.models.fields.ExactText()),
                (
                    "repair",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("drop", "dropped the claim"),
                            ("narrow", "narrowed the claim"),
                            ("uncite", "removed the citation"),
                            ("replace", "replaced the passage"),
                        ],
                        max_length=10,
                    ),
                ),
                ("new_claim", reviewqueue.models.fields.ExactText(blank=True)),
                ("new_source", reviewqueue.models.fields.ExactText(blank=True)),
                ("recheck", models.CharField(blank=True, max_length=20)),
                ("overruled", models.BooleanField(default=False)),
                (
                    "cause",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="reviewqueue.cause",
                    ),
                ),
                (
                    "new_chunk",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.chunk",
                    ),
                ),
                (
                    "new_passage",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.content",
                    ),
                ),
                (
                    "reverses",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reversal",
                        to="reviewqueue.decision",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", reviewqueue.models.fields.ExactText()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("accepted", "Accepted"),
                            ("repaired", "Repaired"),
                            ("escalated", "Escalated"),
                            ("superseded", "Superseded"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(null=True)),
                ("held_until", models.DateTimeField(null=True)),
                (
                    "suspect",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("truncation", "Truncation"),
                            ("chunking", "Chunking"),
                            ("ranking", "Ranking"),
                            ("stale_index", "Stale index"),
                            ("generation", "Generation"),
                        ],
                        max_length=12,
                    ),
                ),
                ("suspect_detail", reviewqueue.models.fields.ExactText(blank=True)),
                ("supported_together", models.BooleanField(default=False)),
                ("request_key", models.BigIntegerField(db_index=True)),
                ("claim_key", models.BigIntegerField()),
                ("pair_key", models.BigIntegerField(db_index=True)),
                ("routine", models.BooleanField(default=True)),
                ("turn_at", models.DateTimeField()),
                ("given_at", models.DateTimeField()),
                ("dated", models.BooleanField()),
                ("request_id", reviewqueue.models.fields.ExactText()),
                ("excerpt", reviewqueue.models.fields.ExactText(blank=True)),
                ("chunk_id", reviewqueue.models.fields.ExactText(blank=True)),
                ("source_id", reviewqueue.models.fields.ExactText(blank=True)),
                ("model", reviewqueue.models.fields.ExactText(blank=True)),
                ("assembly_version", reviewqueue.models.fields.ExactText(blank=True)),
                ("chunking_strategy", reviewqueue.models.fields.ExactText(blank=True)),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="reviewqueue.answer",
                    ),
                ),
                (
                    "cause",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="reviewqueue.cause",
                    ),
                ),
                (
                    "citation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="reviewqueue.citation",
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="reviewqueue.claim",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="closed",
                        to="reviewqueue.decision",
                    ),
                ),
                (
                    "follows",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="followers",
                        to="reviewqueue.decision",
                    ),
                ),
                (
                    "holder",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "rule_cause",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.cause",
                    ),
                ),
                (
                    "twin",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="reviewqueue.answer",
                    ),
                ),
                (
                    "surface",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="entries",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
            },
        ),
        migrations.AddField(
            model_name="decision",
            name="entry",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="decisions",
                to="reviewqueue.entry",
            ),
        ),
        migrations.CreateModel(
            name="Judgement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pair_key", models.CharField(max_length=32)),
                ("support", models.CharField(max_length=10)),
                ("detail", reviewqueue.models.fields.ExactText(blank=True)),
                ("score", models.FloatField(null=True)),
                ("seconds", models.FloatField(default=0.0)),
                ("input_tokens", models.PositiveIntegerField(null=True)),
                ("output_tokens", models.PositiveIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "answer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgements",
                        to="reviewqueue.answer",
                    ),
                ),
                (
                    "reply",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.content",
                    ),
                ),
                (
                    "sent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.content",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.judgeversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Draw",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("second", models.BooleanField(default=False)),
                ("verdict", models.CharField(max_length=10)),
                ("probability", models.FloatField()),
                ("population", models.PositiveIntegerField()),
                ("held_until", models.DateTimeField(null=True)),
                ("done_at", models.DateTimeField(null=True)),
                (
                    "auditor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "citation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="draws",
                        to="reviewqueue.citation",
                    ),
                ),
                (
                    "flag",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="reviewqueue.entry",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.judgeversion",
                    ),
                ),
                (
                    "surface",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AppliedThreshold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scorer", models.BigIntegerField(db_index=True)),
                ("yes", models.FloatField()),
                ("partial", models.FloatField()),
                ("target", models.FloatField()),
                ("applied_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("rolled_back_at", models.DateTimeField(null=True)),
                (
                    "admin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.judgeversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "event",
                    models.CharField(
                        choices=[("assigned", "Assigned to you"), ("regressed", "Regressed")],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("read_at", models.DateTimeField(null=True)),
                ("mailed_at", models.DateTimeField(null=True)),
                (
                    "cause",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="reviewqueue.cause",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReasonOwner",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", reviewqueue.models.fields.ExactText(unique=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Skip",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("skipped_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "entry",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skips",
                        to="reviewqueue.entry",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(max_length=254)),
                ("sent_week", models.CharField(blank=True, max_length=8)),
                ("trouble", models.CharField(blank=True, max_length=100)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("accept", "Accept"),
                            ("repair", "Repair"),
                            ("audit", "Blind audit"),
                            ("import", "Imported"),
                        ],
                        max_length=10,
                    ),
                ),
                ("label", models.CharField(max_length=10)),
                ("supported", models.BooleanField()),
                ("gate", models.CharField(max_length=12)),
                ("claim", reviewqueue.models.fields.ExactText(blank=True)),
                ("pair_key", models.CharField(blank=True, max_length=32)),
                ("bulk", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "citation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="reviewqueue.citation",
                    ),
                ),
                (
                    "decision",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sample",
                        to="reviewqueue.decision",
                    ),
                ),
                (
                    "draw",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sample",
                        to="reviewqueue.draw",
                    ),
                ),
                (
                    "labeller",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "pair_set",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="reviewqueue.pairset",
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.content",
                    ),
                ),
                (
                    "surface",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", reviewqueue.models.fields.ExactText(blank=True)),
                (
                    "suspect",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("truncation", "Truncation"),
                            ("chunking", "Chunking"),
                            ("ranking", "Ranking"),
                            ("stale_index", "Stale index"),
                            ("generation", "Generation"),
                        ],
                        max_length=12,
                    ),
                ),
                ("assembly_version", reviewqueue.models.fields.ExactText(blank=True)),
                ("model", reviewqueue.models.fields.ExactText(blank=True)),
                ("chunking_strategy", reviewqueue.models.fields.ExactText(blank=True)),
                ("source_id", reviewqueue.models.fields.ExactText(blank=True)),
                ("chunk_id", reviewqueue.models.fields.ExactText(blank=True)),
                ("bulk", models.UUIDField(null=True)),
                (
                    "cause",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rules",
                        to="reviewqueue.cause",
                    ),
                ),
                (
                    "surface",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="pairset",
            name="surface",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviewqueue.surface",
            ),
        ),
        migrations.CreateModel(
            name="JudgedCitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scorer", models.BigIntegerField()),
                ("support", models.CharField(max_length=10)),
                ("score", models.FloatField(null=True)),
                ("answer_size", models.PositiveIntegerField()),
                ("lot", models.FloatField()),
                (
                    "citation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judged",
                        to="reviewqueue.citation",
                    ),
                ),
                (
                    "surface",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=30)),
                ("arguments", reviewqueue.models.fields.ExactJSON(default=dict)),
                (
                    "lane",
                    models.CharField(
                        choices=[
                            ("quick", "Quick"),
                            ("intake", "Intake"),
                            ("judge", "Judge"),
                            ("outbound", "Outbound"),
                        ],
                        max_length=10,
                    ),
                ),
                ("priority", models.SmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("lease", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("gave_up", models.BooleanField(default=False)),
                ("error", reviewqueue.models.fields.ExactText(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "surface",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("accounts", "Accounts"),
                            ("settings", "Settings"),
                            ("causes", "Causes"),
                            ("imports", "Imports"),
                            ("exports", "Exports"),
                            ("erasure", "Erasure"),
                        ],
                        max_length=10,
                    ),
                ),
                ("summary", reviewqueue.models.fields.ExactText()),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "cause",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="history",
                        to="reviewqueue.cause",
                    ),
                ),
                (
                    "surface",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="surface",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviewqueue.surface",
            ),
        ),
        migrations.AddField(
            model_name="content",
            name="surface",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviewqueue.surface",
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="surface",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="answers",
                to="reviewqueue.surface",
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", reviewqueue.models.fields.ExactText(blank=True)),
                ("prefix", models.CharField(max_length=12)),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("intake_only", models.BooleanField(default=False)),
                ("limited", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("used_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "surfaces",
                    models.ManyToManyField(blank=True, related_name="+", to="reviewqueue.surface"),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scorer", models.BigIntegerField()),
                ("support", models.CharField(max_length=10)),
                ("score", models.FloatField(null=True)),
                ("seconds", models.FloatField(default=0.0)),
                ("tokens", models.PositiveIntegerField(null=True)),
                (
                    "sample",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="reviewqueue.sample",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.judgeversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", reviewqueue.models.fields.ExactText()),
                ("size", models.PositiveBigIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("preview", "Not started"),
                            ("running", "Importing"),
                            ("done", "Done"),
                            ("failed", "Stopped"),
                        ],
                        default="preview",
                        max_length=10,
                    ),
                ),
                ("options", reviewqueue.models.fields.ExactJSON(default=dict)),
                ("bytes_read", models.PositiveBigIntegerField(default=0)),
                ("added", models.PositiveIntegerField(default=0)),
                ("duplicates", models.PositiveIntegerField(default=0)),
                ("refused", models.PositiveIntegerField(default=0)),
                ("own_reasons", reviewqueue.models.fields.ExactJSON(default=list)),
                ("error", reviewqueue.models.fields.ExactText(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uploads",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RefusedRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", reviewqueue.models.fields.ExactText()),
                ("message", reviewqueue.models.fields.ExactText()),
                ("line", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="refusals",
                        to="reviewqueue.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UploadPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="reviewqueue.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "gate",
                    models.CharField(
                        choices=[
                            ("provenance", "Provenance"),
                            ("numbers", "Numbers"),
                            ("support", "Support"),
                            ("together", "Together"),
                            ("other_chunks", "Other Chunks"),
                            ("audit", "Audit"),
                        ],
                        max_length=12,
                    ),
                ),
                ("result", models.CharField(max_length=10)),
                ("reason", reviewqueue.models.fields.ExactText(blank=True)),
                ("detail", reviewqueue.models.fields.ExactText(blank=True)),
                ("facts", reviewqueue.models.fields.ExactJSON(default=dict)),
                ("imported", models.BooleanField(default=False)),
                ("judge", reviewqueue.models.fields.ExactText(blank=True)),
                ("score", models.FloatField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "answer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="reviewqueue.answer",
                    ),
                ),
                (
                    "citation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="reviewqueue.citation",
                    ),
                ),
                (
                    "judgement",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to="reviewqueue.judgement",
                    ),
                ),
                (
                    "reply",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.content",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AnswerAudit",
            fields=[
                (
                    "answer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="audit",
                        serialize=False,
                        to="reviewqueue.answer",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("owed", "Owed"),
                            ("clean", "Clean"),
                            ("flagged", "Flagged"),
                            ("broken", "Broken"),
                        ],
                        default="owed",
                        max_length=10,
                    ),
                ),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "surface",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AnswerTally",
            fields=[
                (
                    "answer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="reviewqueue.answer",
                    ),
                ),
                ("given_at", models.DateTimeField(db_index=True)),
                ("weight", models.FloatField(default=1.0)),
                ("check_seconds", models.FloatField(null=True)),
                ("checked", models.IntegerField(default=0)),
                ("verified", models.IntegerField(default=0)),
                ("judged", models.IntegerField(default=0)),
                ("supported", models.IntegerField(default=0)),
                ("verified_judged", models.IntegerField(default=0)),
                ("verified_supported", models.IntegerField(default=0)),
                ("unverified", models.IntegerField(default=0)),
                ("pending", models.IntegerField(default=0)),
                ("errors", models.IntegerField(default=0)),
                ("claims", models.IntegerField(default=0)),
                ("cited_claims", models.IntegerField(default=0)),
                ("judged_claims", models.IntegerField(default=0)),
                ("unsupported_claims", models.IntegerField(default=0)),
                ("model", reviewqueue.models.fields.ExactText(blank=True)),
                ("assembly_version", reviewqueue.models.fields.ExactText(blank=True)),
                ("chunking_strategy", reviewqueue.models.fields.ExactText(blank=True)),
                ("ranks", models.CharField(blank=True, max_length=120)),
                (
                    "judge_version",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.judgeversion",
                    ),
                ),
                (
                    "last_judge_version",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.judgeversion",
                    ),
                ),
                (
                    "surface",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="reviewqueue.surface",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4)),
                ("event", models.CharField(max_length=20)),
                ("payload", reviewqueue.models.fields.ExactJSON()),
                ("request_key", models.BigIntegerField(db_index=True, null=True)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("tried_at", models.DateTimeField(null=True)),
                ("result", reviewqueue.models.fields.ExactText(blank=True)),
                (
                    "endpoint",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="reviewqueue.endpoint",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "waiting")),
                        fields=["endpoint", "due_at", "id"],
                        name="delivery_turn",
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="judgement",
            index=models.Index(fields=["pair_key", "version"], name="judgement_by_pair"),
        ),
        migrations.AddConstraint(
            model_name="skip",
            constraint=models.UniqueConstraint(fields=("entry", "reviewer"), name="skip_once"),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=models.UniqueConstraint(fields=("pair_set", "pair_key"), name="pair_once"),
        ),
        migrations.AddIndex(
            model_name="judgedcitation",
            index=models.Index(
                fields=["surface", "scorer", "lot", "support", "score", "answer_size"],
                name="judged_by_lot",
            ),
        ),
        migrations.AddConstraint(
            model_name="judgedcitation",
            constraint=models.UniqueConstraint(fields=("citation", "scorer"), name="judged_once"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)),
                fields=["lane", "priority", "due_at"],
                name="job_turn",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "open")),
                fields=["reason", "routine", "turn_at", "request_key", "id"],
                name="entry_turn_by_reason",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "open"), ("decision__isnull", True)),
                fields=["routine", "turn_at", "request_key", "id"],
                name="entry_turn",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["given_at", "reason", "surface"], name="entry_by_date"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "open")),
                fields=["reason", "given_at"],
                name="open_by_reason",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "open"), _negated=True),
                fields=["given_at", "reason"],
                name="closed_by_date",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("holder__isnull", False)),
                fields=["holder"],
                name="entry_by_holder",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("decision__isnull", False)),
                fields=["decision"],
                name="entry_by_decision",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("follows__isnull", False)),
                fields=["follows"],
                name="entry_by_follows",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("cause__isnull", False)),
                fields=["cause"],
                name="entry_by_cause",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open")), fields=("citation",), name="one_open_entry"
            ),
        ),
        migrations.AddConstraint(
            model_name="draw",
            constraint=models.UniqueConstraint(fields=("citation", "second"), name="drawn_once"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("bulk__isnull", False)),
                fields=["bulk"],
                name="decision_by_bulk",
            ),
        ),
        migrations.AddConstraint(
            model_name="content",
            constraint=models.UniqueConstraint(
                condition=models.Q(("size__gt", 0)),
                fields=("sha256", "surface"),
                name="content_once",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["surface", "given_at"], name="answer_by_date"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                fields=("request_key", "identity"), name="answer_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(fields=("sample", "version"), name="tried_once"),
        ),
        migrations.AddConstraint(
            model_name="uploadpart",
            constraint=models.UniqueConstraint(fields=("upload", "index"), name="part_once"),
        ),
        migrations.AddIndex(
            model_name="answeraudit",
            index=models.Index(fields=["surface", "state"], name="answer_audit_by_state"),
        ),
    ]
