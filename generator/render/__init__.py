"""A piece as MusicXML, MIDI, SVG, PDF and audio."""
