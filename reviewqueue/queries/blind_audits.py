"""What an auditor has to label, and has labelled."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from judges import support
from judges.base import Pair
from reviewqueue.models import Citation, Surface, User
from reviewqueue.models.calibration import Draw
from reviewqueue.queries.evidence import Texts
from reviewqueue.queries.standing import Cited, Standing, standing_of


def draw_for(user: User, pk: int) -> Draw:
    return get_object_or_404(Draw.objects.filter(user.scope()).select_related("surface"), pk=pk)


def _unlabelled(surface: Surface) -> QuerySet[Draw]:
    readable = Q(citation__claim__answer__erased_at=None)
    return Draw.objects.filter(readable, surface=surface, done_at=None).order_by("pk")


def held_by(auditor: User, surface: Surface) -> Draw | None:
    return _unlabelled(surface).filter(auditor=auditor).first()


def free_for(auditor: User, surface: Surface) -> QuerySet[Draw]:
    """List the draws that an auditor may label.

    Nobody gives a second opinion on their own label.
    """
    seen = Draw.objects.filter(
        citation=OuterRef("citation"), auditor=auditor, done_at__isnull=False
    )
    is_free = Q(auditor=None) | Q(held_until__lte=timezone.now())
    return _unlabelled(surface).filter(is_free, ~Exists(seen))


def last_done_by(auditor: User, surface: Surface) -> Draw | None:
    done = Draw.objects.filter(surface=surface, auditor=auditor, done_at__isnull=False)
    return done.select_related("sample").order_by("done_at", "pk").last()


def standing_and_cited(citation_id: int) -> tuple[Standing, Cited]:
    standing = standing_of(Citation.objects.values_list("claim__answer").get(pk=citation_id)[0])
    return standing, next(c for c in standing if c.citation and c.citation.pk == citation_id)


def pair_to_label(draw: Draw) -> Pair:
    """Return exactly the pair that the judge got."""
    _, cited = standing_and_cited(draw.citation_id)
    return support.alone(cited.claim.text, cited.passage(Texts([cited.passage_id])))
