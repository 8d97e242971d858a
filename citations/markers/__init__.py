"""Inline citation markers: finding them, and taking them out."""

from citations.markers.finding import Marker, find_markers, read_markers
from citations.markers.removal import without_markers
from citations.provenance.handles import Handles

__all__ = ["Handles", "Marker", "find_markers", "read_markers", "without_markers"]
