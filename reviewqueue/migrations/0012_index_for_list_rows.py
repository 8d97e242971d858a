from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewqueue", "0011_team"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="entry",
            name="open_by_reason",
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("state", "open")),
                fields=["reason", "given_at", "repeat_key"],
                name="open_by_reason",
            ),
        ),
    ]
