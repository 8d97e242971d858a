"""Inline citation markers: finding them, and taking them out."""

from citations.markers.finding import Marker, find_markers
from citations.markers.handles import Handles
from citations.markers.removal import without_markers

__all__ = ["Handles", "Marker", "find_markers", "without_markers"]
