"""The settings for reading citations, on surfaces and on the answers that were read with them."""

from importlib import import_module

from django.db import migrations, models

from reviewqueue.models.fields import ExactJSON, ExactText

triggers = import_module("reviewqueue.migrations.0002_append_only")


class Migration(migrations.Migration):
    dependencies = [("reviewqueue", "0002_append_only")]
    operations = [
        migrations.RunPython(triggers.drop, triggers.create),
        migrations.AddField("answer", "settings", ExactJSON(null=True)),
        migrations.AddField("answer", "own_settings", ExactJSON(default=dict)),
        migrations.AddField("chunk", "label", ExactText(blank=True)),
        migrations.AddField("citation", "heading", ExactText(blank=True)),
        migrations.AddField("citation", "excerpt_only", models.BooleanField(default=False)),
        migrations.AddField(
            "surface", "citation_scope", models.CharField(blank=True, max_length=10)
        ),
        migrations.AddField("surface", "markers_from", models.PositiveSmallIntegerField(null=True)),
        migrations.AddField("surface", "marker_form", ExactText(blank=True)),
        migrations.AddField("upload", "signs", ExactJSON(default=dict)),
        migrations.RunPython(triggers.create, triggers.drop),
    ]
