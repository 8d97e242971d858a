from typing import Any

from django import forms
from django.db.models import QuerySet

from citations.reasons import REASONS
from reviewqueue.actions import comments, guidelines
from reviewqueue.forms.fields import Text, lines
from reviewqueue.forms.opened_on import OpenedOn
from reviewqueue.models import Guideline, OwnReason, Route, Surface, User
from reviewqueue.queries.team import deciders


class CommentForm(forms.Form):
    comment = Text(
        max_length=comments.LONGEST, widget=lines(4), help_text="@name tells that person."
    )


class AskForm(forms.Form):
    colleague = forms.ModelChoiceField(User.objects.none(), empty_label="Choose somebody")
    question = Text(required=False, max_length=comments.LONGEST, widget=lines(3))

    def __init__(self, colleagues: QuerySet[User], *args: Any) -> None:
        super().__init__(*args)
        self.fields["colleague"].queryset = colleagues  # type: ignore[attr-defined]


class GuidelineForm(OpenedOn):
    """For a reason on every surface, it also sets the reason's words and its reviewers."""

    title = Text(
        required=False, max_length=guidelines.LONGEST_TITLE, help_text="Shown in place of the code."
    )
    meaning = Text(required=False, max_length=guidelines.LONGEST_MEANING)
    text = Text(
        required=False,
        label="Guideline",
        max_length=guidelines.LONGEST,
        widget=lines(8),
        help_text="What counts as supported here. Each reviewer is shown it once after a change. "
        "Empty it to remove it.",
    )
    reviewers = forms.ModelMultipleChoiceField(
        User.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Hand this reason's entries only to",
        help_text="Tick nobody for everybody.",
    )

    def __init__(self, surface: Surface | None, reason: str, *args: Any) -> None:
        super().__init__(*args)
        self.surface, self.reason = surface, reason
        self.fields["reviewers"].queryset = deciders()  # type: ignore[attr-defined]
        if surface or reason in ("", *REASONS):
            del self.fields["title"], self.fields["meaning"]
        if surface or not reason:
            del self.fields["reviewers"]
        self.initial = self.stored()

    def stored(self) -> dict[str, Any]:
        guideline = Guideline.objects.filter(surface=self.surface, reason=self.reason).first()
        named = OwnReason.objects.filter(code=self.reason).first() or OwnReason()
        routed = deciders().filter(
            pk__in=Route.objects.filter(reason=self.reason).values("reviewer")
        )
        values = {
            "title": named.title,
            "meaning": named.meaning,
            "text": guideline.text if guideline else "",
            "reviewers": list(routed),
        }
        return {name: values[name] for name in self.fields}

    def lock(self) -> None:
        guidelines.lock(self.reason)
