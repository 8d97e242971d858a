from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from reviewqueue import keys
from reviewqueue.models import AccessLink, Surface, Token, User
from reviewqueue.queries.fetching import fetch
from reviewqueue.roles import Role


def admins() -> QuerySet[User]:
    return User.objects.filter(role=Role.ADMIN, is_active=True)


def first_admin() -> User | None:
    return admins().order_by("pk").first()


def possible_owners() -> QuerySet[User]:
    return User.objects.filter(role__in=(Role.OWNER, Role.ADMIN), is_active=True)


def surfaces_of(user: User, name: str = "") -> QuerySet[Surface]:
    """Return the surfaces that the user sees, or the one of them that has or had this name."""
    return (Surface.objects.named(name) if name else Surface.objects).filter(user.scope("pk"))


def tokens_for(user: User) -> QuerySet[Token]:
    """List a user's live tokens. An admin sees everybody's."""
    live = Token.objects.filter(revoked_at=None).select_related("user").order_by("-pk")
    return live if user.role == Role.ADMIN else live.filter(user=user)


def live_token(secret: str) -> Token | None:
    """Return the token, with its user narrowed to the token's surfaces."""
    token = next(iter(fetch(Token, "sha256", [keys.sha256(secret)])), None)
    if not token or token.revoked_at:
        return None
    [token.user] = fetch(User, "id", [token.user_id])
    if not token.user.is_active:
        return None
    if token.limited:
        allowed = token.surfaces.filter(token.user.scope("pk"))
        token.user.surface_ids = frozenset(allowed.values_list("pk", flat=True))
    return token


def live_link(secret: str) -> AccessLink | None:
    live = AccessLink.objects.filter(expires_at__gt=timezone.now()).exclude(user__is_active=False)
    link = live.filter(sha256=keys.sha256(secret)).first()
    is_spent = link and link.purpose == AccessLink.Purpose.FIRST_ADMIN and admins().exists()
    return None if is_spent else link


def can_mail_links() -> bool:
    return bool(settings.EMAIL_HOST and settings.SITE_URL and settings.PASSWORDS)


def operator() -> User:
    """Return an unsaved user who sees every surface, for the queries of a command."""
    return User(username="command line", role=Role.ADMIN)
