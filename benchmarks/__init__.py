"""Timings of the epoch loop. `docs/speed.md` has the commands and the figures."""
