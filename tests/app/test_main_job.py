"""One file, from the check before the import to the weekly report."""

import json

from tests.app.offline import run
from tests.app.reports.reading import report
from tests.making import answer, lines, run_jobs

SOUND = "Refunds are paid within 30 days [1]."
UNSUPPORTED = "Orders arrive by drone [2]."
INVENTED = "Vouchers never expire [9]."


def test_failures_are_checked_imported_queued_decided_and_reported(
    tmp_path, capsys, judge, client, reviewer, api, clock
):
    judge.script = lambda pair: "no" if "drone" in pair.claim else "yes"
    path = tmp_path / "answers.jsonl"
    path.write_bytes(lines(answer(SOUND), answer(f"{UNSUPPORTED} {INVENTED}")))

    checked = run(capsys, "check_records", path, "--json")
    reasons = [json.loads(line)["reason"] for line in checked.out.splitlines()]
    assert (checked.status, reasons) == (1, [None, "no_support", "fabricated_source"])

    assert run(capsys, "import", path).out == "2 added, 0 duplicates, 0 refused\n"
    run_jobs()
    queue = api(reviewer).get("/queue").json()
    assert {group["reason"] for group in queue["groups"]} == set(reasons[1:])

    client.force_login(reviewer)
    for reason, word, action in [
        ("no_support", "drone", "accept"),
        ("fabricated_source", "Vouchers", "drop"),
    ]:
        entry = api(reviewer).post("/queue/next", {"reason": reason}).json()
        assert word in client.get(f"/entries/{entry['id']}/").text
        client.post(f"/entries/{entry['id']}/decide/", {"action": action})
    assert api(reviewer).get("/queue").json()["open"] == 0

    [week] = report()
    assert [week[name] for name in ("answers", "entries", "accepts", "repairs")] == [2, 2, 1, 1]
    assert (week["provenance_passes"], week["support_passes"]) == (2, 1)
