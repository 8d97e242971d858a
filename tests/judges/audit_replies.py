"""What a scripted endpoint says to an answer audit."""

import json


def finding(citation="S1.1", **fields):
    sound = {
        "citation": citation,
        "reason": "The chunk says so.",
        "source_exists": True,
        "supports_claim": "true",
        "misrepresented": False,
        "fabricated": False,
        "poisoned": False,
        "confidence": 0.9,
    }
    return sound | fields


def uncited(claim="", **fields):
    usual = {"text": "It is so.", "reason": "No chunk says it.", "severity": "high"}
    return {"claim": claim, "confidence": 0.9, **usual, **fields}


def report(*citations, uncited_claims=(), **fields):
    usual = {"summary": "The answer follows its sources.", "risk": "none"}
    return json.dumps({"citations": citations, "uncited_claims": uncited_claims, **usual, **fields})


def script(*audits, support="yes"):
    """Says `support` about each pair, and the audits in turn, the last one again and again."""
    left = list(audits)
    return lambda pair: support if pair else left.pop(0) if len(left) > 1 else left[0]


def asked(endpoint):
    """The text of each audit request."""
    return [r.body["messages"][-1]["content"] for r in endpoint.requests if not r.pair]
