"""What a test does when something it needs is missing."""

import json
import os
from pathlib import Path

import pytest

PUBLIC_DATA = Path(
    os.environ.get("REVIEWQUEUE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")
)


def need(present, what):
    """Skip without a service or program, except in CI, where nothing may be missing."""
    if present:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def public_file(name):
    """A file of the public data sets, which are not part of the project."""
    path = PUBLIC_DATA / name
    if not path.exists():
        pytest.skip(f"needs {name} of the public data sets; set REVIEWQUEUE_TEST_DATA")
    return path


def public_rows(name):
    with public_file(name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
