import re
from collections.abc import Mapping
from typing import Any

from django import forms

from judges.base import JudgeError
from reviewqueue import keys
from reviewqueue.forms.accounts import OwnerField
from reviewqueue.forms.fields import Text
from reviewqueue.forms.opened_on import OpenedOn, RowForm
from reviewqueue.models import ReasonOwner, Surface, User
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.accounts import admins
from reviewqueue.queries.judges import load_judge


class Percent(forms.FloatField):
    """Typed and shown from 0 to 100, and kept as a share."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=100, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:.10g}" if isinstance(value, float) else value

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else round(percent / 100, 12)


class NewSurfaceForm(forms.Form):
    name = Text(
        max_length=100,
        help_text="Records create their surface too. Add one here to set its policy first.",
    )


class SurfaceNameForm(RowForm[Surface]):
    name = Text(
        max_length=100, help_text="Senders, filters and scripts can go on using the old one."
    )


class PolicyForm(RowForm[Surface]):
    mode = forms.ChoiceField(choices=Surface.Mode.choices, widget=forms.RadioSelect)
    high_stakes = forms.BooleanField(
        required=False,
        help_text="Judges every answer, queues uncited claims, and comes first in review.",
    )
    judged_share = Percent(
        label="Answers to judge, in percent",
        help_text="High-stakes and enforcing surfaces judge all. "
        "The checks that need no judge always run on everything.",
    )
    judge = forms.CharField(
        required=False,
        max_length=300,
        help_text="openai:MODEL, anthropic:MODEL, local or none. Leave it empty for the default.",
    )
    queue_uncited = forms.BooleanField(required=False, label="Queue uncited claims")
    queue_supported_together = forms.BooleanField(
        required=False,
        label="Queue claims that are only supported together",
        help_text="No cited passage is enough alone, but read as one they are.",
    )
    false_pass_limit = Percent(
        required=False,
        label="False-pass limit, in percent",
        help_text="Of 100 unsupported citations, how many may the judge pass? "
        "To enforce, blind audits must show that it stays under this.",
    )
    remember_accepts = forms.BooleanField(
        required=False,
        help_text="A new repeat of an accepted support or number failure closes by itself. "
        "Undoing the accept reopens them.",
    )
    set_aside_after_days = forms.IntegerField(
        required=False,
        label="Days until unread entries are set aside",
        min_value=1,
        max_value=3_650,
        help_text="They leave the queue undecided, and can be reopened. Entries that keep an "
        "answer back, and those of a high-stakes surface, stay. Leave it empty for never.",
    )
    review_within_hours = forms.IntegerField(
        required=False,
        label="Hours to review an entry",
        min_value=1,
        max_value=87_600,
        help_text="After that it is overdue: it comes first, and the owner of its reason is told "
        "once a day. Leave it empty for no limit.",
    )
    second_look_share = Percent(
        required=False,
        label="Decisions that get a second look, in percent",
        help_text="Another reviewer gives their opinion without seeing the first.",
    )
    retention_days = forms.IntegerField(
        required=False,
        label="Days to keep evidence",
        min_value=1,
        max_value=36_500,
        help_text="Older prompts, passages and claims are erased for good, those stored "
        "already too; rates stay. "
        "Leave it empty to keep them for ever.",
    )
    trace_url = Text(
        required=False,
        max_length=1_000,
        label="Link to a trace",
        help_text="Its address in your tracing tool, with {trace_id} in place of the id.",
    )
    override_reason = Text(
        required=False,
        max_length=500,
        label="Reason to enforce anyway",
        help_text="Only for enforcing before the judge is shown to be good enough. It is recorded.",
    )

    field_order = ["mode", "false_pass_limit", "override_reason"]

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self.row, name) for name in self.fields if name != "override_reason"}

    @property
    def policy(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.initial}

    def clean_false_pass_limit(self) -> float:
        limit: float | None = self.cleaned_data["false_pass_limit"]
        return self.initial["false_pass_limit"] if limit is None else limit

    def clean_second_look_share(self) -> float:
        return self.cleaned_data["second_look_share"] or 0.0

    def clean_trace_url(self) -> str:
        address: str = self.cleaned_data["trace_url"]
        if address and not re.fullmatch(r"https?://\S*\{(trace|request|session)_id\}\S*", address):
            raise forms.ValidationError("Start it with https:// or http://, and put {trace_id} in.")
        return address

    def clean_judge(self) -> str:
        name: str = self.cleaned_data["judge"]
        if name and "judge" in self.changed_data:
            try:
                load_judge(name)
            except JudgeError as error:
                raise forms.ValidationError(str(error)) from None
        return name


class OwnersForm(OpenedOn):
    """Fields are named by a hash, because a team's own reason code can be any text."""

    def __init__(self, owners: Mapping[str, int | None], *args: Any) -> None:
        super().__init__(*args)
        self.codes = {keys.digest(code): code for code in owners}
        for name, code in self.codes.items():
            self.fields[name] = OwnerField(
                owners[code],
                required=False,
                empty_label="The first admin",
                label=describe(code).title,
                help_text=describe(code).usual_fix,
            )
        self.initial = self.stored()

    def stored(self) -> dict[str, Any]:
        named = dict(ReasonOwner.objects.values_list("reason", "owner"))
        return {name: named.get(code) for name, code in self.codes.items()}

    def lock(self) -> None:
        list(admins().select_for_update())  # A reason with no named owner has no row to lock.

    @property
    def changes(self) -> dict[str, User | None]:
        return {self.codes[name]: self.cleaned_data[name] for name in self.changed_data}
