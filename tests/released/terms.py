"""The terms on which a caller uses one thing: a route, a command, a function."""


def terms(offers=(), needs=()):
    return {"offers": sorted(set(offers)), "needs": sorted(set(needs))}


def breaches(released, today):
    """A thing may offer more than it did, and need less."""
    if today is None:
        return ["is gone"]
    lost = [f"lacks {offer}" for offer in released["offers"] if offer not in today["offers"]]
    return lost + [f"needs {need}" for need in today["needs"] if need not in released["needs"]]
