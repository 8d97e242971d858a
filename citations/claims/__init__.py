"""Split an answer's text into claims, each with the citations that its markers make."""

from citations.claims.sentences import sentence_spans
from citations.claims.splitting import split_claims

__all__ = ["sentence_spans", "split_claims"]
