"""The arguments that several layers have, by Keras's names and with Keras's defaults."""

from graphbuilder.network.activations import ACTIVATIONS
from graphbuilder.network.setting import Setting

INITIALIZERS = (
    *("glorot_uniform", "glorot_normal", "he_uniform", "he_normal", "lecun_uniform"),
    *("lecun_normal", "uniform", "random_uniform", "random_normal", "truncated_normal"),
    *("orthogonal", "zeros", "ones"),
)


def weights(name: str, initializer: str = "glorot_uniform") -> tuple[Setting, Setting]:
    """How one of a layer's weights starts, and the penalty on it."""
    # A vector cannot be orthogonal, and Keras says so only when it comes to fill it.
    is_vector = name in ("bias", "alpha", "beta", "gamma")
    choices = tuple(i for i in INITIALIZERS if not (is_vector and i == "orthogonal"))
    start = "How these weights are drawn before training."
    return (
        Setting(f"{name}_initializer", "choice", start, initializer, choices, advanced=True),
        penalty(name, "weights"),
    )


def penalty(name: str, what: str) -> Setting:
    help = f"A penalty on large {what}: l1, l2, or with a strength, l2=0.001."
    return Setting(f"{name}_regularizer", "penalty", help, advanced=True)


def flag(name: str, help: str, default: bool = False, advanced: bool = True) -> Setting:
    return Setting(name, "flag", help, default, advanced=advanced)


def share(name: str, help: str) -> Setting:
    return Setting(name, "number", help, 0, below=1, advanced=True)


TRAINABLE = flag("trainable", "Off freezes its weights.", True)
ACTIVATION = Setting(
    "activation",
    "choice",
    "The function applied to each value. Hidden layers usually have relu.",
    "linear",
    tuple(ACTIVATIONS),
)
BIAS = (flag("use_bias", "Whether each unit adds a constant.", True), *weights("bias", "zeros"))
LEARNING = (*BIAS, penalty("activity", "outputs"), TRAINABLE)
AXIS = Setting("axis", "integer", "The axis to work along; -1 is the last.", -1)
AXES = AXIS.but(form="integers", advanced=True)
RATE = Setting("rate", "number", "The share that is dropped in training.", required=True, below=1)
NORMALIZING = (
    Setting("epsilon", "number", "Added to the variance, against 0.", 0.001, advanced=True),
    flag("center", "Whether it learns a shift.", True),
    flag("scale", "Whether it learns a factor.", True),
    *weights("gamma", "ones"),
    *weights("beta", "zeros"),
    TRAINABLE,
)

FILTERS = Setting("filters", "count", "How many channels it gives.", required=True)
KERNEL_SIZE = Setting("kernel_size", "window", "The size of its window.", required=True)
STRIDES = Setting("strides", "window", "How far the window moves at each step.", 1)
PADDING = Setting(
    "padding", "choice", "`same` pads with zeros to keep the size.", "valid", ("valid", "same")
)
DILATION = Setting("dilation_rate", "window", "The gaps within the window.", 1, advanced=True)
DEPTH = Setting("depth_multiplier", "count", "Filters for each channel.", 1, advanced=True)
INTERPOLATION = Setting(
    "interpolation",
    "choice",
    "How values between pixels are found.",
    "bilinear",
    ("nearest", "bilinear"),
    advanced=True,
)
FILLING = (
    Setting(
        "fill_mode",
        "choice",
        "What fills the space that opens up.",
        "reflect",
        ("reflect", "wrap", "nearest", "constant"),
        advanced=True,
    ),
    Setting("fill_value", "numbers", "The value for `constant`.", 0, advanced=True),
    INTERPOLATION,
)

RESTORE_MASK = Setting(
    "restore_mask",
    "flag",
    "Skip padding even where Keras has lost the mask, as it does after an LSTM.",
    True,
    advanced=True,
    goes_to="wiring",
)
RECURRENT = (
    Setting("units", "count", "The size of its state, and of what it gives.", required=True),
    flag("return_sequences", "Give every step's state, and not only the last.", advanced=False),
    Setting("bidirectional", "flag", "Read from both ends.", False, goes_to="wrapper"),
    Setting(
        "merge_mode",
        "choice",
        "How the two directions are joined.",
        "concat",
        ("concat", "sum", "mul", "ave"),
        advanced=True,
        goes_to="wrapper",
    ),
    ACTIVATION.but(default="tanh", advanced=True, help="The function applied to its state."),
    share("dropout", "The share of its inputs that is dropped in training."),
    share("recurrent_dropout", "The share of its state that is dropped in training."),
    flag("go_backwards", "Read from the last step to the first."),
    flag("unroll", "Build each step separately, which is quicker for short sequences."),
    *weights("kernel"),
    *weights("recurrent", "orthogonal"),
    *LEARNING,
    RESTORE_MASK,
)
GATES = ACTIVATION.but(
    name="recurrent_activation", default="sigmoid", advanced=True, help="The gates' function."
)
ATTENDING = (
    flag("use_causal_mask", "Let no step see later ones.", advanced=False).but(goes_to="call"),
    share("dropout", "The share of the attention that is dropped in training."),
    RESTORE_MASK,
)
