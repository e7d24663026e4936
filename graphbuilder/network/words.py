"""The encodings of cells that hold many things: the words of a text, and a list of tags."""

import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Literal

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from graphbuilder.data.dataset import Dataset
from graphbuilder.data.table import Column, fold
from graphbuilder.data.tags import split_tags
from graphbuilder.errors import GraphbuilderError
from graphbuilder.network.feed import Feed, Tensor
from graphbuilder.project.schema import Value

PADDING, UNKNOWN = 0, 1
MOST_WORDS = 20_000
COVERED_ROWS = 0.95


class Words(Value):
    """`length` word ids for each row."""

    encoding: Literal["text"] = "text"
    column: str
    length: int
    ids: dict[str, int]
    """For each spelling that Keras's tokenizer gives, the id of its word."""
    dtype: str = "int32"

    @classmethod
    def fit(
        cls, column: Column, dataset: Dataset, ids: dict[str, int], length: int | None
    ) -> Words:
        usual = max(1, int(np.ceil(np.quantile(_tokens(column, dataset)[1], COVERED_ROWS))))
        return cls(column=column.name, length=length or usual, ids=ids)

    @staticmethod
    def check(column: Column) -> None:
        _check_names(column, "text")

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.length,)

    @property
    def size(self) -> int:
        return max(self.ids.values()) + 1

    @property
    def meaning(self) -> object:
        return self.ids

    def compact(self, feed: Feed) -> list[Tensor]:
        tokenizer = keras.layers.TextVectorization(
            vocabulary=list(self.ids), output_sequence_length=self.length
        )
        table = np.array([PADDING, UNKNOWN, *self.ids.values()], "int32")
        ids = ops.take(table, tokenizer(feed.strings(self.column)))
        # An empty text counts as one unknown word, as a mean over no words is NaN.
        return [ops.maximum(ids, UNKNOWN * np.eye(1, self.length, dtype="int32"))]

    def widen(self, compact: list[Tensor]) -> Tensor:
        return compact[0]


def word_ids(columns: list[Column], dataset: Dataset, min_count: int) -> dict[str, int]:
    """One vocabulary for them all. Keras lowers and strips ASCII only, so this does the rest."""
    spellings = sum((_tokens(column, dataset)[0] for column in set(columns)), Counter[str]())
    word_of = {spelling: _word(spelling) for spelling in sorted(spellings)}
    seen: Counter[str] = Counter()
    for spelling, word in word_of.items():
        seen[word] += spellings[spelling]
    common = sorted((w for w in seen if w and seen[w] >= min_count), key=lambda w: (-seen[w], w))
    index = {word: i for i, word in enumerate(common[:MOST_WORDS], UNKNOWN + 1)}
    for word in index:
        for case in (word, word.capitalize(), word.upper()):
            word_of.setdefault(case.encode().lower().decode(), word)
    return {spelling: index[word] for spelling, word in word_of.items() if word in index}


def _word(spelling: str) -> str:
    letters = unicodedata.normalize("NFC", spelling).lower()
    return "".join(c for c in letters if unicodedata.category(c)[0] not in "PZC")


# An editor asks about the same texts after every edit.
@lru_cache(maxsize=8)
def _tokens(column: Column, dataset: Dataset) -> tuple[Counter[str], list[int]]:
    """In the training rows: how often each token is seen, and how many each row has."""
    texts = tf.constant(column.cells[dataset.training].tolist())
    # TextVectorization splits in this way, but has no public way to give its tokens.
    tokens = tf.strings.split(tf.strings.regex_replace(tf.strings.lower(texts), "[[:punct:]]", ""))
    distinct, _, counts = tf.unique_with_counts(tokens.flat_values)
    spellings = (token.decode() for token in distinct.numpy())
    seen = Counter(dict(zip(spellings, counts.numpy().tolist(), strict=True)))
    return seen, tokens.row_lengths().numpy().tolist()


class Tags(Value):
    """A 0 or a 1 for each known tag."""

    encoding: Literal["tags"] = "tags"
    column: str
    separator: str
    names: tuple[str, ...]
    ids: dict[str, int]
    """For each spelling of a tag, its place in `names`, from 1."""
    dtype: str = "float32"

    @classmethod
    def fit(cls, column: Column, dataset: Dataset, separator: str, min_count: int) -> Tags:
        cells = column.cells[dataset.training & ~column.missing].value_counts()
        seen: Counter[str] = Counter()
        spellings: set[str] = set()
        for cell, rows in cells.items():
            tags = split_tags(str(cell), separator)
            seen.update(dict.fromkeys(map(fold, tags), rows))
            spellings.update(tags, map(str.strip, tags), map(fold, tags))
        if not (names := sorted(name for name in seen if seen[name] >= min_count)):
            raise GraphbuilderError(
                f"No tag in `{column.name}`, split at `{separator}`, is in {min_count} training "
                "rows or more. Set its `separator`, or lower `min_count`."
            )
        index = {name: place for place, name in enumerate(names, 1)}
        ids = {s: index[fold(s)] for s in sorted(spellings) if fold(s) in index}
        return cls(column=column.name, separator=separator, names=tuple(names), ids=ids)

    @staticmethod
    def check(column: Column) -> None:
        _check_names(column, "tags")

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.names),)

    @property
    def meaning(self) -> object:
        return self.names

    def compact(self, feed: Feed) -> list[Tensor]:
        return [feed.look_up(self.column, self.ids, np.int32(0))]

    def widen(self, compact: list[Tensor]) -> Tensor:
        hot = keras.layers.CategoryEncoding(1 + len(self.names), output_mode="multi_hot")
        return hot(compact[0])[:, 1:]


def _check_names(column: Column, encoding: str) -> None:
    if column.kind not in ("text", "category"):
        raise GraphbuilderError(
            f"`{column.name}` is a {column.kind} column, but `{encoding}` takes words. "
            "Choose another encoding, or set the column's kind to text."
        )
