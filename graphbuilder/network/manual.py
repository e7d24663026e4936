"""Where Keras documents each layer and setting."""

from graphbuilder.network.layer_type import LayerType
from graphbuilder.network.setting import Setting

API = "https://keras.io/api"
FIT = f"{API}/models/model_training_apis/"
LOSSES = f"{API}/losses/"
METRICS = f"{API}/metrics/"
OPTIMIZERS = f"{API}/optimizers/"
SCHEDULES = f"{API}/optimizers/learning_rate_schedules/"
EARLY_STOPPING = f"{API}/callbacks/early_stopping/"
SEEDS = f"{API}/utils/python_utils/"
PREPROCESSING = f"{API}/layers/preprocessing_layers/"
SHARING = "https://keras.io/guides/functional_api/#shared-layers"

SECTIONS = {
    "Input": "core_layers",
    "Core": "core_layers",
    "Merge": "merging_layers",
    "Shape": "reshaping_layers",
    "Resize": "reshaping_layers",
    "Activation": "activation_layers",
    "Regularize": "regularization_layers",
    "Normalize": "normalization_layers",
    "Convolution": "convolution_layers",
    "Pooling": "pooling_layers",
    "Sequence": "recurrent_layers",
    "Augment": "preprocessing_layers/image_augmentation",
}
FILED_ELSEWHERE = {
    "activation": "core_layers",
    "masking": "core_layers",
    "attention": "attention_layers",
    "multi_head_attention": "attention_layers",
    "normalization": "preprocessing_layers/numerical",
    "rescaling": "preprocessing_layers/image_preprocessing",
    "resizing": "preprocessing_layers/image_preprocessing",
}


def layer_page(layer: LayerType) -> str:
    if layer.ending == "absolute":
        return f"{API}/ops/numpy/#absolute-function"
    section = FILED_ELSEWHERE.get(layer.stem, SECTIONS[layer.family])
    return f"{API}/layers/{section}/{layer.stem.replace('conv', 'convolution')}/"


def setting_page(layer: LayerType, setting: Setting) -> str:
    kind = setting.name.rpartition("_")[2]
    if kind in ("activation", "initializer", "regularizer"):
        return f"{API}/layers/{kind}s/"
    if setting.goes_to == "wrapper":
        return f"{API}/layers/recurrent_layers/bidirectional/"
    return f"{API}/layers/base_layer/" if setting.name == "trainable" else layer_page(layer)
