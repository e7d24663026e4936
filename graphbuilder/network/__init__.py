"""A project becomes Keras: the catalogues, encodings, heads, checks and the diagram."""
