"""How many labels it takes to know the false-pass rate well."""

from math import ceil

from citations.verdicts import Support
from judges.statistics.intervals import Z
from judges.statistics.judge_error import FAILURES, Estimate, Share, Stratum, rates_of

MARGIN = 0.10
# False passes hide among many sound passes, so most draws go there.
DRAW_SHARES = {Support.YES: 0.6, Support.PARTIAL: 0.2, Support.NO: 0.2}
MOST_AUDITS = 20_000

# What to expect of a judge until its labels say otherwise, and how many labels that is worth.
_USUAL_FALSE_PASS, _USUAL_FALSE_ALARMS, _USUAL_WORTH = 0.15, 0.15, 20


def labels_for(rate: float, margin: float = MARGIN) -> int:
    """Return how many random labels of one class give this margin round this rate."""
    return ceil(Z**2 * rate * (1 - rate) / margin**2)


def audits_needed(known: Estimate, margin: float = MARGIN) -> int | None:
    """Estimate how many more audits give this margin, or return None where audits alone cannot."""
    if not known.strata:
        return None
    if known.false_pass and not known.provisional and _margin(known) <= margin:
        return 0
    more = 10
    while more <= MOST_AUDITS:
        if _margin(_after(known, more)) <= margin:
            return more
        more += 10 if more < 1_000 else 100
    return None


def _margin(known: Estimate) -> float:
    return (known.false_pass.high - known.false_pass.low) / 2 if known.false_pass else 1.0


def _after(known: Estimate, more: int) -> Estimate:
    drawn = sum(DRAW_SHARES[verdict] for verdict, it in known.strata.items() if it.weight)
    usual = _usual_shares(known)
    strata = {}
    for verdict, stratum in known.strata.items():
        value, size = stratum.supported
        expected = (value * size + usual[verdict] * _USUAL_WORTH) / (size + _USUAL_WORTH)
        size = (size if stratum.blind else 0) + more * DRAW_SHARES[verdict] / drawn
        strata[verdict] = Stratum(stratum.weight, Share(expected, size), round(size), True)
    return rates_of(strata, known.traffic_size)


def _usual_shares(known: Estimate) -> dict[Support, float]:
    passing = known.strata[Support.YES].weight
    caught = (1 - passing) * (1 - _USUAL_FALSE_ALARMS)
    missed = caught * _USUAL_FALSE_PASS / (1 - _USUAL_FALSE_PASS)
    sound_passes = max(0.5, 1 - missed / passing) if passing else 1.0
    return {Support.YES: sound_passes} | dict.fromkeys(FAILURES, _USUAL_FALSE_ALARMS)
