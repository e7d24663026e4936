"""A network becomes a run: the epoch loop, scores, the run folder and the workers."""
