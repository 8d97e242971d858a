"""Signs of a misreading, kept apart by surface, since each surface has its own settings."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from citations.misreadings import Hint, Signs
from citations.records import Answer

_MOST_HINTS = 10


@dataclass
class SurfaceSigns:
    by_surface: dict[str, Signs] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "SurfaceSigns":
        return cls({surface: Signs(**signs) for surface, signs in stored.items()})

    def as_json(self) -> dict[str, Any]:
        return {surface: signs.as_json() for surface, signs in self.by_surface.items()}

    def of(self, surface: str) -> Signs:
        return self.by_surface.setdefault(surface, Signs())

    def add(self, answer: Answer) -> None:
        self.of(answer.surface).add(answer)

    def include(self, other: "SurfaceSigns") -> None:
        for surface, signs in other.by_surface.items():
            self.of(surface).include(signs)

    @property
    def answers(self) -> int:
        return sum(signs.answers for signs in self.by_surface.values())

    @property
    def without_citation(self) -> int:
        return sum(signs.without_citation for signs in self.by_surface.values())

    def hints(self) -> list[tuple[str, Hint]]:
        """List each hint with its surface, the busiest surfaces first."""
        busiest = sorted(self.by_surface.items(), key=lambda item: -item[1].answers)
        return [(name, hint) for name, signs in busiest for hint in signs.hints()][:_MOST_HINTS]

    def forget(self, surface: str, request_ids: set[str]) -> bool:
        """Keep only the two totals of a surface if its examples quote one of these requests."""
        signs = self.by_surface.get(surface)
        quoted = json.dumps(signs.examples) if signs else ""
        if not signs or not any(json.dumps(one) in quoted for one in request_ids):
            return False
        self.by_surface[surface] = Signs(signs.answers, signs.without_citation)
        return True
