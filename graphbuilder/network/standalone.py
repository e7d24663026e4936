"""`model.keras`: the encodings, the network and the decoding, in built-in layers and ops only."""

import keras

from graphbuilder.network.feed import Tensor
from graphbuilder.network.plan import Fitted


def standalone_model(network: keras.Model, fitted: Fitted) -> keras.Model:
    # Columns name the Inputs, and may be called anything, even `stack` or `network`. Everything
    # else is nested in one layer, so that no name within can clash with theirs.
    inner = {
        source.key: keras.Input(source.shape, dtype=source.dtype, name=f"column_{place}")
        for place, source in enumerate(fitted.sources)
    }
    name = "model"
    while name in inner:
        name += "_"
    whole = keras.Model(list(inner.values()), _outputs(network, fitted, inner), name=name)
    outer = {key: keras.Input(t.shape[1:], dtype=t.dtype, name=key) for key, t in inner.items()}
    return keras.Model(outer, whole(list(outer.values())), name="predictor")


def _outputs(network: keras.Model, fitted: Fitted, columns: dict[str, Tensor]) -> dict[str, Tensor]:
    inputs = fitted.encoded(columns)
    # A second model over the same layers, which leaves the optimizer's state out of the file.
    bare = keras.Model(network.input, network.output, name=network.name)
    # Unless it is told otherwise, a RandomFlip takes a plain call for training, and flips.
    outputs = bare(inputs, training=False)
    return {
        f"{word}_{head}": tensor
        for head, target in fitted.targets.items()
        for word, tensor in target.outputs(
            target.answer(target.pooled(outputs[head])), inputs
        ).items()
    }
