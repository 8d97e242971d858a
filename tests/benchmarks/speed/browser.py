"""In Chromium: from the key that decides until the next claim has been painted."""

import re
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

from tests.benchmarks.speed import records
from tests.benchmarks.speed.measuring import in_turns
from tests.browser.driving import launch

_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_READING_MS = 500
_CLAIM, _SAVED = r"Claim #\d+:", r"Accepted #\d+"

# Both sides are timed by this, inside the page. `innerText` holds only what is displayed.
_STOPWATCH = """([key, pattern]) => {
  const shown = () => document.body.innerText.match(pattern)?.[0];
  const before = shown();
  window.stopwatch = new Promise((stop) => {
    addEventListener("keydown", function start(event) {
      if (event.key !== key) return;
      removeEventListener("keydown", start, true);
      requestAnimationFrame(function look() {
        if ((shown() ?? before) === before) return requestAnimationFrame(look);
        setTimeout(() => stop(performance.now() - event.timeStamp));  // Runs after the paint.
      });
    }, true);
    setTimeout(stop, 30000, null);
  });
}"""


@contextmanager
def tab(url):
    with launch(_LOOPBACK_ONLY) as chromium:
        yield chromium.new_page(base_url=url, viewport={"width": 1366, "height": 768})


def key_to_next(page, keys, pattern=_CLAIM):
    page.wait_for_timeout(_READING_MS)
    page.evaluate(_STOPWATCH, [keys.rpartition("+")[2], pattern])
    page.keyboard.press(keys)
    ms = page.evaluate("window.stopwatch")
    assert ms, f"{keys} did not bring another {pattern}"
    return ms


def weigh(page, address):
    """Load a page that shows a claim, with nothing in the cache."""
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    asked, finished = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("requestfinished", lambda request: finished.append(request))
    page.goto(address)
    page.get_by_text("Claim #").first.wait_for()
    page.wait_for_timeout(2_000)
    size = sum(request.sizes()["responseBodySize"] for request in list(finished))
    hosts = {urlsplit(url).hostname for url in asked} - {"127.0.0.1", None}
    return {"kb": round(size / 1e3), "requests": len(asked), "other_hosts": sorted(hosts)}


def ours(site):
    url = site.server.url
    with tab(url) as page:
        cookies = {cookie.name: cookie.value for cookie in site.admin.cookies.jar}
        page.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in cookies.items()])
        entry = site.admin.take_next(records.LISTED)
        weight = weigh(page, f"/entries/{entry}/?reason={records.LISTED}")

        def accept(pattern):
            for colleague in site.reviewers[:2]:  # They move on in the same group meanwhile.
                colleague.review_on_screen(records.LISTED)
            before, entry = site.count("decision"), re.search(r"/entries/(\d+)", page.url)[1]
            ms = key_to_next(page, "a", pattern)
            page.get_by_text(f"Accepted #{entry}").first.wait_for()
            assert site.count("decision") == before + 1, "shown as saved, but not saved"
            return ms

        steps = {"key_to_next": partial(accept, _CLAIM), "key_to_saved": partial(accept, _SAVED)}
        return {"review_page": weight, **in_turns(steps, rounds=30)}
