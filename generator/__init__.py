"""Fermata: chorales in the style of Bach, composed, engraved, sounded and published."""
