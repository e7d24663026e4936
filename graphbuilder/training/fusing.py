"""Keras's Adam in fewer kernels. It is the default optimizer, and most of a small model's step."""

import keras
import tensorflow as tf

from graphbuilder.network.feed import Tensor


def fuse(optimizer: keras.Optimizer) -> None:
    """Adam and AdamW get TensorFlow's own kernel. Their class, state and results stay Keras's."""
    if not isinstance(optimizer, keras.optimizers.Adam):
        return
    beta_1, beta_2 = optimizer.beta_1, optimizer.beta_2

    def update(gradients: list[Tensor], variables: list[keras.Variable], rate: Tensor) -> None:
        step = tf.cast(optimizer.iterations + 1, "float32")
        constants = {"beta1": beta_1, "beta2": beta_2, "epsilon": optimizer.epsilon, "lr": rate}
        shared = {name: tf.convert_to_tensor(value) for name, value in constants.items()}
        shared |= {"beta1_power": beta_1**step, "beta2_power": beta_2**step}
        for gradient, variable in zip(gradients, variables, strict=True):
            place = optimizer._get_variable_index(variable)
            m, v = optimizer._momentums[place].value, optimizer._velocities[place].value
            if isinstance(gradient, tf.IndexedSlices):
                # Keras would spread an Embedding's few rows over two tables of zeros. Here they
                # go straight into the averages, enlarged by the decay that is to follow.
                rows, values = gradient.indices, gradient.values
                m.scatter_add(tf.IndexedSlices(values * (1 / beta_1 - 1), rows))
                v.scatter_add(tf.IndexedSlices(tf.square(values) * (1 / beta_2 - 1), rows))
                gradient = tf.zeros(variable.shape)
            tf.raw_ops.ResourceApplyAdam(
                var=variable.value.handle, m=m.handle, v=v.handle, grad=gradient, **shared
            )

    optimizer._backend_update_step = update
