"""The conditional restricted Boltzmann machine, which writes melodies."""
