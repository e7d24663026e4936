"""A model and labelled rows become figures. Every score that is reported is computed here."""
