"""Talking to the OpenID provider, through Authlib. Import this only where single sign-on is on."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import MismatchingStateError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from joserfc.errors import JoseError
from requests import RequestException

from reviewqueue.errors import ProviderDownError, SignOnError
from reviewqueue.people import Person

_TIMEOUT_SECONDS = 10
_CLOCK_LEEWAY_SECONDS = 30
_ASK_AN_ADMIN = "Try again. If it keeps happening, show this to an admin."
_WRONG_CLAIMS = {
    "iss": "It names another issuer than REVIEWQUEUE_OIDC_ISSUER.",
    "aud": "Its audience is another application than REVIEWQUEUE_OIDC_CLIENT_ID.",
    "nonce": "Its nonce belongs to another sign-in than this one.",
}


def send_to_provider(request: HttpRequest, redirect_address: str) -> HttpResponse:
    with _explained():
        return cast(HttpResponse, _client().authorize_redirect(request, redirect_address))


def person_returning(request: HttpRequest) -> Person:
    """Return who has signed in at the provider.

    Authlib checks the state, the signature and the claims.
    """
    with _explained():
        client = _client()
        required = {
            "iss": {"essential": True, "value": client.server_metadata["issuer"]},
            "aud": {"essential": True, "value": settings.OIDC_CLIENT_ID},
        }
        token = client.authorize_access_token(
            request, claims_options=required, leeway=_CLOCK_LEEWAY_SECONDS
        )
        if "id_token" not in token:
            raise SignOnError(f"The provider sent no ID token. {_ASK_AN_ADMIN}")
        claims = dict(token["userinfo"])
        # Some providers keep the groups out of the token.
        if settings.OIDC_GROUPS_CLAIM not in claims and client.server_metadata.get(
            "userinfo_endpoint"
        ):
            more = client.userinfo(token=token)
            claims = {**more, **claims} if more.get("sub") == claims["sub"] else claims
    return _person(claims)


def check_provider() -> None:
    """Raises `SignOnError` unless the provider answers as the issuer that is configured."""
    with _explained():
        _client()


def _client() -> Any:
    """Build a new client for each step, so that it always has the provider's present keys."""
    client = OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{settings.OIDC_ISSUER}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(["openid", *settings.OIDC_SCOPES])),
            "code_challenge_method": "S256",
            "default_timeout": _TIMEOUT_SECONDS,
        },
    )
    issuer = str(client.load_server_metadata().get("issuer"))
    if issuer.rstrip("/") != settings.OIDC_ISSUER:
        raise SignOnError(
            f"The provider calls itself {issuer[:200]}, but the issuer is set to "
            f"{settings.OIDC_ISSUER}. An admin must correct REVIEWQUEUE_OIDC_ISSUER."
        )
    return client


def _person(claims: Mapping[str, Any]) -> Person:
    groups = claims.get(settings.OIDC_GROUPS_CLAIM) or []
    email = str(claims.get("email") or "")
    return Person(
        subject=str(claims["sub"]),
        name=str(claims.get("preferred_username") or email or claims.get("name") or claims["sub"]),
        verified_email=email if claims.get("email_verified") in (True, "true") else "",
        groups=frozenset(map(str, groups if isinstance(groups, list) else [groups])),
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RequestException:
        raise ProviderDownError(
            "The sign-in provider did not answer. Try again in a few minutes. Meanwhile an admin "
            "can get in with `reviewqueue user link NAME` on the server."
        ) from None
    except MismatchingStateError:
        raise SignOnError(
            "This sign-in was not started in this browser, or has been used already. Sign in again."
        ) from None
    except (JoseError, AuthlibBaseError) as error:
        if error.error == "access_denied":
            raise SignOnError(
                "The provider did not let you in. Ask whoever manages it for access."
            ) from None
        if error.error == "expired_token":
            raise SignOnError(
                "The provider's token has expired. Try again. If it keeps happening, an admin "
                "should check this server's clock."
            ) from None
        # The description is left out: in a redirect, anybody can write it.
        said = error.error if re.fullmatch(r"\w{1,40}", str(error.error)) else "an error"
        wrong = (why for claim, why in _WRONG_CLAIMS.items() if f"'{claim}'" in str(error))
        why = next(wrong, f"The check ended with {said}.")
        raise SignOnError(f"The provider's answer was refused. {why} {_ASK_AN_ADMIN}") from None
    except (ValueError, TypeError, AttributeError, RuntimeError):
        raise ProviderDownError(
            f"The provider's answer could not be read as OpenID Connect. {_ASK_AN_ADMIN}"
        ) from None
