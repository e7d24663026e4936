"""In and out: Python code from a project, and a project from a saved Keras model."""
