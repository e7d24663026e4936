"""The encodings on offer, for those who have not loaded Keras."""

ENCODING_SUMMARIES = {
    "features": "One vector: numbers standardised, categories one-hot, dates as trend and cycles.",
    "quantiles": "Like features, and each number also as ramps between its quantiles.",
    "ids": "One whole number for each column, for an Embedding to look up.",
    "text": "One column's words as ids, padded with 0, for an Embedding to look up.",
    "tags": "One column of separated labels, as a vector of 0s and 1s.",
    "pixels": "An array of images, as values from 0 to 1.",
    "raw": "Numbers or an array, unchanged.",
}
MIN_COUNT = 2
"""Names, words and tags in fewer training rows than this count as unknown."""
BINS = 24
