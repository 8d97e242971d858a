"""Ways in: by password, by link, and by asking for a link."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from reviewqueue import clients
from reviewqueue.actions import accounts, password_resets
from reviewqueue.forms.accounts import PasswordForm, ResetForm, SignInForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import AccessLink
from reviewqueue.queries.accounts import admins, can_mail_links, live_link
from reviewqueue.views import errors
from reviewqueue.views.access import public

BACKEND = "django.contrib.auth.backends.ModelBackend"  # The other one only throttles.


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    redirect_authenticated_user = True
    extra_context = {"has_admin": lambda: admins().exists()}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        accounts.note_sign_in(form.get_user(), clients.address(self.request))
        return super().form_valid(form)


def locked_out(request: HttpRequest, _: HttpResponse, credentials: dict[str, Any]) -> HttpResponse:
    """Show the page that django-axes sends in place of the sign-in page."""
    if getattr(request, "axes_failures_since_start", None):  # Only on the try that locked it.
        accounts.note_lockout(credentials["username"], clients.address(request))
    seconds = settings.AXES_COOLOFF_TIME.seconds
    context = {"locked_minutes": seconds // 60, "has_admin": True}
    response = render(request, "accounts/sign_in.html", context, status=429)
    response["Retry-After"] = seconds
    return response


@public
@never_cache
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    """Open a printed or mailed link."""
    if not (link := live_link(secret)):
        message = "This link was used, replaced or has expired. Ask an admin for a new one."
        return errors.problem(request, 404, "The link no longer works", message)
    if link.purpose == AccessLink.Purpose.SIGN_IN:
        login(request, link.user, BACKEND)
        return redirect("home")
    form = PasswordForm(link.user, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            user = accounts.use_link(
                link, form.cleaned_data.get("password"), form.cleaned_data["username"]
            )
            login(request, user, BACKEND)
            return redirect("home")
    return render(request, "accounts/welcome.html", {"form": form, "link": link})


@public
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None) if can_mail_links() else None
    if form and form.is_valid():
        password_resets.ask(form.cleaned_data["name"])
        messages.success(
            request, "If that account has a mail address, a link is on its way. Else ask an admin."
        )
        return redirect("sign-in")
    return render(request, "accounts/reset.html", {"form": form})


urlpatterns = [
    path("sign-in/", public(SignIn.as_view()), name="sign-in"),
    path("sign-in/forgot/", forgot_password, name="forgot-password"),
    path("sign-out/", public(auth_views.LogoutView.as_view()), name="sign-out"),
    path("welcome/<str:secret>/", welcome, name="welcome"),
]
