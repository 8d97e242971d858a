from dataclasses import replace

from django import forms

from reviewqueue.choices import Choice, NewCause
from reviewqueue.errors import RefusedError
from reviewqueue.forms.fields import Text
from reviewqueue.models import Cause, Outcome, Repair

NEW_CAUSE = "new"


def _id() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)


class DecisionForm(forms.Form):
    """One form for all three outcomes, so that they share the note. The button is the `action`."""

    action = forms.ChoiceField(
        choices={name: name for name in ("accept", "escalate", *Repair.values)}
    )
    note = Text(required=False)
    with_repeats = forms.BooleanField(required=False)
    claim = Text(required=False)
    chunk = _id()
    passage = Text(required=False)
    source = Text(required=False)
    also_cause = _id()
    cause = forms.RegexField(f"^({NEW_CAUSE}|[0-9]{{1,18}})$", required=False)
    title = Text(required=False)
    kind = forms.ChoiceField(required=False, choices=Cause.Kind.choices)

    def choice(self, order: str = "") -> Choice:
        return replace(self._choice(), with_repeats=self.cleaned_data["with_repeats"], order=order)

    def _choice(self) -> Choice:
        if not self.is_valid():
            name, messages = next(iter(self.errors.items()))
            raise RefusedError(f"The field {name} cannot be used. {messages[0]}")
        given = self.cleaned_data
        action, note = given["action"], given["note"]
        if action == Outcome.ACCEPT:
            return Choice(Outcome.ACCEPT, note)
        if action == Outcome.ESCALATE:
            return Choice(Outcome.ESCALATE, note, self._cause())
        choice = Choice(Outcome.REPAIR, note, given["also_cause"], action)
        if action == Repair.NARROW:
            return replace(choice, claim=given["claim"])
        if action != Repair.REPLACE:
            return choice
        if not given["passage"]:
            return replace(choice, chunk=given["chunk"])
        if not given["source"]:
            raise RefusedError("Say where the pasted passage is from.")
        return replace(choice, passage=given["passage"], source=given["source"])

    def _cause(self) -> int | NewCause | None:
        given = self.cleaned_data
        if given["cause"] == NEW_CAUSE:
            return NewCause(given["title"], given["kind"] or Cause.Kind.OTHER)
        return int(given["cause"]) if given["cause"] else None
