"""A piece as MusicXML, MIDI, SVG and audio."""
