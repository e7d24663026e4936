"""Searching a project's settings: many trials, here or on a Ray cluster, and the best of them."""
