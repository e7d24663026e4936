"""One step of the work each."""
