from django import forms

from judges.audit import chat_judge
from judges.base import JudgeError
from reviewqueue.forms.fields import Text, lines
from reviewqueue.forms.opened_on import RowForm
from reviewqueue.models import Surface
from reviewqueue.queries.judges import load_judge

_LONGEST_NOTES = 20_000


class AuditForm(RowForm[Surface]):
    audit_answers = forms.BooleanField(
        required=False,
        label="Audit this surface's answers",
        help_text="One more model call for each new answer that is judged.",
    )
    audit_judge = forms.CharField(
        required=False,
        max_length=300,
        label="Chat judge",
        help_text="openai:MODEL or anthropic:MODEL. Leave it empty for the surface's own judge.",
    )
    audit_threshold = forms.FloatField(
        min_value=0,
        max_value=1,
        label="Confidence threshold",
        help_text="From 0 to 1. A finding is queued only when the audit is surer than this.",
    )
    reference_notes = Text(
        required=False,
        max_length=_LONGEST_NOTES,
        widget=lines(6),
        help_text="Sent with every audit: terms, house rules, sources that are out of date.",
    )

    def clean_audit_judge(self) -> str:
        name: str = self.cleaned_data["audit_judge"]
        if name and "audit_judge" in self.changed_data:
            try:
                chat_judge(load_judge(name))
            except JudgeError as error:
                raise forms.ValidationError(str(error)) from None
        return name
