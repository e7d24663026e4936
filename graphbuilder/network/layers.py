"""The layer catalogue. The palette, forms, checks, code and import all follow from its entries.

It loads without Keras. It is also the guard that keeps code out of a project: a class or an
argument that is not listed here never reaches Keras.
"""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import JsonValue

from graphbuilder.errors import suggestion
from graphbuilder.network import settings as s
from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.setting import Setting

INPUT = LayerType(
    "Input",
    "Input",
    "Where columns enter the model",
    "supplies",
    (
        Setting(
            "shape",
            "shape",
            "One row's sizes, such as 4 or 28, 28, 1. None stands for any length.",
            required=True,
        ),
        Setting(
            "dtype",
            "choice",
            "Whole numbers are for ids.",
            "float32",
            ("float32", "int32", "int64"),
            advanced=True,
        ),
    ),
    start_without_data={"shape": [4]},
    caption=("shape {shape}", "{dtype}"),
    ports=(),
)
DENSE = LayerType(
    "Dense",
    "Core",
    "Each unit is a weighted sum of all its inputs",
    "learns",
    (
        Setting(
            "units",
            "count",
            "How many values it gives. Left empty, it fits its target, or a shortcut around it.",
            required=True,
        ),
        s.ACTIVATION,
        *s.weights("kernel"),
        *s.LEARNING,
    ),
    start={"units": 32, "activation": "relu"},
    caption=("units {units}", "{activation}"),
)
EMBEDDING = LayerType(
    "Embedding",
    "Core",
    "A table that learns a row of numbers for each id",
    "learns",
    (
        Setting(
            "input_dim",
            "count",
            "How many ids the table holds. Left empty, it fits the data.",
            required=True,
        ),
        Setting("output_dim", "count", "How many numbers each id gets.", required=True),
        s.flag("mask_zero", "Let later layers skip id 0, which pads a text.", advanced=False),
        *s.weights("embeddings", "uniform"),
        s.TRAINABLE,
    ),
    start={"output_dim": 8},
    start_without_data={"input_dim": 50},
    caption=("{input_dim} ids", "{output_dim} per id"),
)
NORMALIZATION = LayerType(
    "Normalization",
    "Normalize",
    "Standardises by the training rows' mean and variance",
    "computes",
    (
        s.AXES,
        Setting("mean", "numbers", "Left empty, it is measured.", advanced=True),
        Setting("variance", "numbers", "Left empty, it is measured.", advanced=True),
        s.flag("invert", "Undo the standardising."),
        s.TRAINABLE,
    ),
)
MASKING = LayerType(
    "Masking",
    "Sequence",
    "Lets later layers skip padded steps",
    "blends",
    (Setting("mask_value", "numbers", "A step of only this value is padding.", 0),),
)
ABSOLUTE = LayerType(
    "Absolute", "Activation", "Each value without its sign", "activates", ending="absolute"
)
"""The one entry that is no Keras class. It is `Activation(keras.ops.abs)`."""


def _merges() -> Iterator[LayerType]:
    same = "Give them the same number of units, or use Concatenate."
    yield LayerType(
        "Concatenate",
        "Merge",
        "Puts its inputs side by side",
        "moves",
        (s.AXIS,),
        caption=("axis {axis}",),
        many=True,
        mismatch="joins {all}, but their shapes must agree on every axis except the one it "
        "joins along. Put a Flatten after each input that has several axes.",
    )
    yield LayerType(
        "Subtract",
        "Merge",
        "The first input minus the second",
        "sums",
        ports=("first +", "second −"),
        mismatch="subtracts {1} from {0}, but both must have the same shape. " + same,
    )
    for merge, verb in (
        (LayerType("Add", "Merge", "The sum of its inputs", "sums"), "adds"),
        (LayerType("Multiply", "Merge", "The product of its inputs", "computes"), "multiplies"),
        (LayerType("Average", "Merge", "The mean of its inputs", "blends"), "averages"),
        (LayerType("Maximum", "Merge", "The largest of its inputs", "blends"), "compares"),
        (LayerType("Minimum", "Merge", "The smallest of its inputs", "blends"), "compares"),
    ):
        mismatch = f"{verb} {{all}}, but they must have the same shape. {same}"
        yield replace(merge, many=True, mismatch=mismatch)
    yield LayerType(
        "Dot",
        "Merge",
        "The dot product of two inputs, or their cosine",
        "computes",
        (
            Setting("axes", "integers", "The axis to sum over, or one for each.", required=True),
            s.flag("normalize", "Give the cosine.", advanced=False),
        ),
        start={"axes": -1},
        caption=("cosine{normalize:.0}",),
        ports=("first", "second"),
        mismatch="multiplies {all}, but they must have the same size along `axes`.",
    )


def _shapes() -> Iterator[LayerType]:
    def mover(name: str, summary: str, setting: Setting, start: JsonValue) -> LayerType:
        caption = (f"{{{setting.name}}}",)
        settings = (setting.but(required=True),)
        return LayerType(
            name, "Shape", summary, "moves", settings, {setting.name: start}, caption=caption
        )

    yield LayerType("Flatten", "Shape", "Lays each row's values out in one line", "moves")
    shape = Setting("target_shape", "integers", "One row's new sizes. One of them may be -1.")
    yield mover("Reshape", "Gives each row another shape", shape, [-1, 1])
    dims = Setting("dims", "integers", "The old axes in their new order, from 1.")
    yield mover("Permute", "Reorders a row's axes", dims, [2, 1])
    times = Setting("n", "count", "How many steps.")
    yield replace(mover("RepeatVector", "Repeats a vector as a sequence", times, 4), axes=1)


def _activations() -> Iterator[LayerType]:
    def entry(name: str, summary: str, ending: str, *settings: Setting) -> LayerType:
        return LayerType(name, "Activation", summary, "activates", settings, ending=ending)

    slope = Setting("negative_slope", "number", "The slope below zero.", 0)
    yield LayerType(
        "Activation",
        "Activation",
        "Applies a function to each value",
        "activates",
        (s.ACTIVATION.but(required=True, default=None),),
        start={"activation": "relu"},
        caption=("{activation}",),
    )
    cap = Setting("max_value", "number", "The most that it gives.")
    threshold = Setting("threshold", "number", "Where the slope changes.", 0, advanced=True)
    yield entry("ReLU", "Makes negative values zero", "relu", cap, slope, threshold)
    yield entry("LeakyReLU", "Shrinks negative values", "leaky_relu", slope.but(default=0.3))
    shared = Setting("shared_axes", "integers", "The axes that share one slope.")
    learned = (shared, *s.weights("alpha", "zeros"), s.TRAINABLE)
    yield entry("PReLU", "Shrinks negative values by a learned slope", "leaky_relu", *learned)
    alpha = Setting("alpha", "number", "How far below zero it goes.", 1)
    yield entry("ELU", "Flattens negative values smoothly", "elu", alpha)
    yield entry("Softmax", "Turns scores into probabilities", "softmax", s.AXES)
    yield ABSOLUTE


def _regularizers() -> Iterator[LayerType]:
    shape = Setting("noise_shape", "shape", "1 on an axis drops it whole.", advanced=True)
    dropout = LayerType(
        "Dropout",
        "Regularize",
        "Drops random values in training",
        "blends",
        (s.RATE,),
        start={"rate": 0.2},
        caption=("rate {rate}",),
    )
    yield replace(dropout, settings=(s.RATE, shape))
    for n in (1, 2):
        summary = "Drops random whole channels in training"
        yield replace(dropout, name=f"SpatialDropout{n}D", summary=summary, axes=n + 1)
    yield LayerType(
        "GaussianNoise",
        "Regularize",
        "Adds noise in training",
        "blends",
        (Setting("stddev", "number", "The noise's standard deviation.", required=True),),
        start={"stddev": 0.1},
        caption=("stddev {stddev}",),
    )


def _normalizers() -> Iterator[LayerType]:
    momentum = s.share("momentum", "How slowly its running averages move.").but(default=0.99)
    summary = "Standardises each channel over the batch"
    batch = (s.AXIS.but(advanced=True), momentum, *s.NORMALIZING)
    yield LayerType("BatchNormalization", "Normalize", summary, "learns", batch)
    summary = "Standardises each row by itself"
    yield LayerType("LayerNormalization", "Normalize", summary, "learns", (s.AXES, *s.NORMALIZING))
    yield NORMALIZATION
    summary = "Scales each vector to length 1"
    yield LayerType("UnitNormalization", "Normalize", summary, "computes", (s.AXES,))
    yield LayerType(
        "Rescaling",
        "Normalize",
        "Multiplies by a constant, and adds another",
        "computes",
        (
            Setting("scale", "numbers", "The factor, or one for each channel.", required=True),
            Setting("offset", "numbers", "What is added afterwards.", 0),
        ),
        start={"scale": 1},
        caption=("× {scale:.8}", "+ {offset:.8}"),
    )


def _convolutions(n: int) -> Iterator[LayerType]:
    def entry(name: str, summary: str, *settings: Setting) -> LayerType:
        start: dict[str, JsonValue] = {"kernel_size": 3, "activation": "relu"}
        return LayerType(
            name,
            "Convolution",
            summary,
            "learns",
            (*settings, s.DILATION, *s.LEARNING),
            start={"filters": 32, **start} if s.FILTERS in settings else start,
            caption=("filters {filters}", "window {kernel_size}", "{activation}"),
            axes=n + 1,
            xla="convolves" if name == f"Conv{n}D" else "harms",
        )

    window = (s.KERNEL_SIZE, s.STRIDES, s.PADDING, s.ACTIVATION)
    padding = s.PADDING.but(choices=("valid", "same", "causal")) if n == 1 else s.PADDING
    groups = Setting("groups", "count", "Convolve so many parts separately.", 1, advanced=True)
    plain = (s.FILTERS, s.KERNEL_SIZE, s.STRIDES, padding, s.ACTIVATION, groups)
    over = "a sequence" if n == 1 else "an image"
    yield entry(f"Conv{n}D", f"Slides filters over {over}", *plain, *s.weights("kernel"))
    summary = f"A convolution in reverse, whose strides enlarge {over}"
    yield entry(f"Conv{n}DTranspose", summary, s.FILTERS, *window, *s.weights("kernel"))
    depthwise = (*window, s.DEPTH, *s.weights("depthwise"))
    summary = "Filters each channel, then mixes them: a light convolution"
    yield entry(f"SeparableConv{n}D", summary, s.FILTERS, *depthwise, *s.weights("pointwise"))
    yield entry(f"DepthwiseConv{n}D", "Filters each channel by itself", *depthwise)


def _pools(n: int) -> Iterator[LayerType]:
    size = Setting("pool_size", "window", "The size of its window.", 2)
    strides = s.STRIDES.but(default=None, help="Left empty, it is the window's size.")
    keepdims = s.flag("keepdims", "Keep the pooled axes, with size 1.")
    for kind, word in (("Max", "largest value"), ("Average", "mean")):
        window = size if kind == "Max" else size.but(required=True, default=None)
        yield LayerType(
            f"{kind}Pooling{n}D",
            "Pooling",
            f"Shrinks each window to its {word}",
            "blends",
            (window, strides, s.PADDING),
            start={"pool_size": 2},
            caption=("window {pool_size}",),
            axes=n + 1,
            xla="harms" if n == 2 else "suits",
        )
        summary = f"Shrinks each channel to its {word}"
        name = f"Global{kind}Pooling{n}D"
        pool = LayerType(name, "Pooling", summary, "blends", (keepdims,), axes=n + 1)
        masked = replace(pool, settings=(keepdims, s.RESTORE_MASK), masks=("mask",))
        yield masked if name == "GlobalAveragePooling1D" else pool


def _sizes(n: int) -> Iterator[LayerType]:
    def entry(name: str, summary: str, *settings: Setting) -> LayerType:
        caption = (f"{{{settings[0].name}}}",)
        return LayerType(name, "Resize", summary, "moves", settings, caption=caption, axes=n + 1)

    ends = "How much at each end: one number, or pairs."
    padding = Setting("padding", "integers", ends, 1)
    yield entry(f"ZeroPadding{n}D", "Adds zeros at the edges", padding)
    cropping = Setting("cropping", "integers", ends, 1 if n == 1 else 0)
    yield entry(f"Cropping{n}D", "Cuts off the edges", cropping)
    size = Setting("size", "window", "How many times each value is repeated.", 2)
    nearest = [s.INTERPOLATION.but(default="nearest")] if n == 2 else []
    yield entry(f"UpSampling{n}D", "Enlarges by repeating values", size, *nearest)


def _images() -> Iterator[LayerType]:
    image = LayerType("", "Augment", "", "blends", axes=3, xla="harms")
    yield replace(
        image,
        name="Resizing",
        family="Resize",
        summary="Scales images to one size",
        settings=(
            Setting("height", "count", "In pixels.", required=True),
            Setting("width", "count", "In pixels.", required=True),
            s.INTERPOLATION,
        ),
        start={"height": 32, "width": 32},
    )
    modes = ("horizontal_and_vertical", "horizontal", "vertical")
    yield replace(
        image,
        name="RandomFlip",
        summary="Mirrors images at random in training",
        settings=(Setting("mode", "choice", "Which way it may mirror.", modes[0], modes),),
        start={"mode": "horizontal"},
        caption=("{mode}",),
    )
    turn = Setting(
        "factor", "numbers", "The largest turn, as a share of a full one.", required=True
    )
    yield replace(
        image,
        name="RandomRotation",
        summary="Turns images at random in training",
        settings=(turn, *s.FILLING),
        start={"factor": 0.05},
        caption=("{factor}",),
    )
    zoom = Setting("height_factor", "numbers", "The largest change, as a share.", required=True)
    width = Setting("width_factor", "numbers", "Left empty, it follows the height.")
    yield replace(
        image,
        name="RandomZoom",
        summary="Zooms images at random in training",
        settings=(zoom, width, *s.FILLING),
        start={"height_factor": 0.1},
        caption=("{height_factor}",),
    )


def _sequences() -> Iterator[LayerType]:
    forget = s.flag("unit_forget_bias", "Start out by remembering.", True)
    reset = s.flag("reset_after", "Apply the reset gate after the product.", True)
    for name, summary, own in (
        ("LSTM", "Reads a sequence step by step, with a gated memory", (s.GATES, forget)),
        ("GRU", "Reads a sequence like an LSTM, with fewer weights", (s.GATES, reset)),
        ("SimpleRNN", "Reads a sequence with no gates", ()),
    ):
        yield LayerType(
            name,
            "Sequence",
            summary,
            "learns",
            (*s.RECURRENT, *own),
            start={"units": 32},
            caption=("units {units}", "both ways{bidirectional:.0}", "steps{return_sequences:.0}"),
            axes=2,
            masks=("mask",),
            xla="compiles slowly",
        )
    scoring = Setting("score_mode", "choice", "How steps are compared.", "dot", ("dot", "concat"))
    attention = LayerType(
        "Attention",
        "Sequence",
        "Each step of the query takes a weighted mean of the values",
        "computes",
        (*s.ATTENDING, s.flag("use_scale", "Learn a factor on the scores."), scoring, s.TRAINABLE),
        ports=("query", "value", "key"),
        optional_ports=1,
        masks=("mask",),
        axes=2,
        mismatch="compares {all}, but all must be sequences, and the query as wide as the key. "
        "With no key wired, the value is the key.",
    )
    yield attention
    yield replace(
        attention,
        name="MultiHeadAttention",
        summary="Attention with learned projections, as in a transformer",
        does="learns",
        settings=(
            Setting("num_heads", "count", "How many attentions run side by side.", required=True),
            Setting("key_dim", "count", "The width of each one's query and key.", required=True),
            Setting("value_dim", "count", "Left empty, it is `key_dim`.", advanced=True),
            Setting("output_shape", "window", "Left empty, it is the query's.", advanced=True),
            Setting("attention_axes", "integers", "The axes to attend over.", advanced=True),
            *s.ATTENDING,
            *s.weights("kernel"),
            *s.LEARNING,
        ),
        start={"num_heads": 2, "key_dim": 16},
        caption=("heads {num_heads}", "key {key_dim}"),
        spreads=True,
        masks=("query_mask", "value_mask", "key_mask"),
        mismatch="",
    )
    yield MASKING


LAYERS = {
    layer.name: layer
    for layer in (
        *(INPUT, DENSE, EMBEDDING),
        *(*_merges(), *_shapes(), *_activations(), *_regularizers(), *_normalizers()),
        *(*_convolutions(2), *_convolutions(1), *_pools(2), *_pools(1), *_sequences()),
        *(*_sizes(2), *_sizes(1), *_images()),
    )
}


def unknown_type(node: str, name: str | None) -> str:
    if name is None:
        return f"`{node}` has no `type`. Give it one, such as Dense, or let it share a layer."
    return f"`{node}` is a `{name}`, which is not a layer on offer. {suggestion(name, LAYERS)}"
