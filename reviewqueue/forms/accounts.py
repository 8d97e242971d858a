from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.password_validation import validate_password

from reviewqueue.forms.fields import Text
from reviewqueue.forms.opened_on import RowForm
from reviewqueue.models import Identity, Surface, User
from reviewqueue.queries.accounts import admins, possible_owners, surfaces_of
from reviewqueue.roles import Right, Role

_ROLES = {
    Role.REVIEWER: "Reviewer: decides on entries",
    Role.OWNER: "Owner: also manages causes, imports and exports",
    Role.MANAGER: "Manager: reads and exports",
    Role.ADMIN: "Admin: everything, with users and settings",
}


def _surfaces() -> "forms.ModelMultipleChoiceField[Surface]":
    return forms.ModelMultipleChoiceField(
        Surface.objects.all(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Limit to surfaces",
        help_text="Tick none for all of them, new ones included.",
    )


def _password(label: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, strip=False, widget=widget)


class OwnerField(forms.ModelChoiceField):  # type: ignore[type-arg]
    """The present owner stays a choice, or saving the form would quietly pick another."""

    def __init__(self, present: int | None = None, **kwargs: Any) -> None:
        super().__init__(possible_owners() | User.objects.filter(pk=present or 0), **kwargs)

    def label_from_instance(self, user: User) -> str:
        if user.can(Right.MANAGE_CAUSES):
            return str(user)
        return f"{user} ({user.role if user.is_active else 'disabled'})"


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not match. Capitals count in both.",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "User name"

    def clean(self) -> dict[str, Any]:
        if not settings.PASSWORDS:
            raise forms.ValidationError("Passwords are turned off. Use single sign-on.")
        return super().clean()


class ResetForm(forms.Form):
    name = forms.CharField(label="User name or mail address", max_length=254)


class PasswordForm(forms.Form):
    username = forms.CharField(label="User name", max_length=150)
    password = _password("New password")
    again = _password("Once more")

    def __init__(self, user: User | None, *args: Any) -> None:
        super().__init__(*args)
        self.user = user
        self.fields["username"].widget.attrs["autocomplete"] = "username"
        self.fields["password"].help_text = "At least 8 characters, and not a common one."
        if not settings.PASSWORDS:
            del self.fields["password"], self.fields["again"]
        if user:
            self.fields["username"].initial, self.fields["username"].disabled = user.username, True

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, self.user)
        return password

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ.")


class NewUserForm(forms.Form):
    username = forms.CharField(label="User name", max_length=150)
    email = forms.EmailField(required=False, help_text="For notices and password resets.")
    role = forms.ChoiceField(choices=_ROLES)
    surfaces = _surfaces()


class UserForm(RowForm[User], NewUserForm):
    username = None  # type: ignore[assignment]
    active = forms.BooleanField(required=False, label="May sign in and use their tokens")

    def stored(self) -> dict[str, Any]:
        user = self.row
        limit = list(user.surfaces.all())
        return {"email": user.email, "role": user.role, "surfaces": limit, "active": user.is_active}

    def lock(self) -> None:
        list(admins().select_for_update())  # First, or admins who edit each other would deadlock.
        super().lock()


class GroupForm(forms.Form):
    group = Text(
        max_length=300,
        help_text="Exactly as the provider sends it. Saving a group again replaces its mapping.",
    )
    role = forms.ChoiceField(choices=_ROLES)
    surfaces = _surfaces()


class SubjectForm(RowForm[User]):
    subject = Text(
        required=False,
        max_length=255,
        help_text="Their id at the provider. The audit log gives it for a refused sign-in. "
        "Leave it empty to unlink them.",
    )

    def stored(self) -> dict[str, Any]:
        linked = Identity.objects.filter(user=self.row, issuer=settings.OIDC_ISSUER).first()
        return {"subject": linked.subject if linked else ""}


class TokenForm(forms.Form):
    name = Text(label="What it is for", max_length=100)
    intake_only = forms.BooleanField(
        required=False, label="Only send records and read their results"
    )
    surfaces = _surfaces()

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self.fields["surfaces"].queryset = surfaces_of(user)  # type: ignore[attr-defined]
        if not user.can(Right.IMPORT):
            del self.fields["intake_only"]
