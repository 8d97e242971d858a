"""Test results as JUnit XML, which CI services show."""

import re
from collections import Counter
from typing import IO
from xml.etree import ElementTree

FAILURE, ERROR, SKIPPED = "failure", "error", "skipped"

# XML 1.0 has no way to hold these, not even as references.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Suite:
    def __init__(self, name: str) -> None:
        self._suite = ElementTree.Element("testsuite", name=_holdable(name))
        self._kinds: Counter[str] = Counter()

    def add(self, group: str, name: str, kind: str = "", message: str = "", body: str = "") -> None:
        """Add a test case. With no `kind` it passed."""
        self._kinds[kind] += 1
        case = ElementTree.SubElement(
            self._suite, "testcase", classname=_holdable(group), name=_holdable(name), time="0"
        )
        if kind:
            ElementTree.SubElement(case, kind, message=_holdable(message)).text = _holdable(body)

    def write(self, file: IO[bytes], seconds: float) -> None:
        totals = {
            "tests": str(self._kinds.total()),
            "failures": str(self._kinds[FAILURE]),
            "errors": str(self._kinds[ERROR]),
            "time": f"{seconds:.3f}",
        }
        self._suite.attrib |= totals | {"skipped": str(self._kinds[SKIPPED])}
        root = ElementTree.Element("testsuites", totals)
        root.append(self._suite)
        ElementTree.indent(root)
        ElementTree.ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _holdable(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
