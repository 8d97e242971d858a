from math import exp, lgamma, log


def surprise(now: int, before: int, exposure_share: float) -> float:
    """Return the two-sided chance of a split this uneven, if both periods had the same rate.

    `exposure_share` is the part of all the traffic, or time, that belongs to `now`.
    """
    total = now + before
    if not total or not 0 < exposure_share < 1:
        return 1.0
    tail = range(now, total + 1) if now >= total * exposure_share else range(now, -1, -1)
    chance = 0.0
    for count in tail:
        ways = lgamma(total + 1) - lgamma(count + 1) - lgamma(total - count + 1)
        term = exp(ways + count * log(exposure_share) + (total - count) * log(1 - exposure_share))
        chance += term
        if term <= chance * 1e-9:
            break
    return min(1.0, 2 * chance)
