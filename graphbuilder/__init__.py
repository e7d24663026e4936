"""Draw a Keras functional model, train it on your own file, and download it."""
