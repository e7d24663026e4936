"""What is decided for a GPU. These need none, and so do not show that one trains."""

import os
import subprocess
import sys

import pandas as pd

from graphbuilder.network.planning import make_plan
from graphbuilder.training import recording
from graphbuilder.training.trainer import Trainer
from tests.network.graphs import dense, head, layer, project, reads, shaped


def test_a_run_says_that_it_is_on_the_gpu(train, monkeypatch):
    monkeypatch.setattr(recording, "gpu_name", lambda: "Card 9000")
    told, drawn = [], project(shaped("x", 2), dense("y", "x", 1), head("y"), epochs=1)
    run = train(drawn, watch=lambda _, status: told.append(status.sentence(drawn.training)))
    assert told[0] == "Epoch 1 of 1 on the GPU"
    assert run.status.message.endswith("It trained on the GPU, Card 9000.")


def test_tensorflow_is_told_to_take_memory_as_it_needs_it():
    name = "TF_FORCE_GPU_ALLOW_GROWTH"
    script = "import os; from graphbuilder.network.backend import load_keras; load_keras(); "
    script += f"print(os.environ['{name}'])"
    plain = {key: value for key, value in os.environ.items() if key != name}
    assert subprocess.check_output([sys.executable, "-c", script], env=plain).strip() == b"true"


def test_cudnn_reads_only_sequences_that_are_padded_at_their_end():
    def reader(source, rows=None, target=(), **table):
        drawn = project(
            source,
            layer("Embedding", "words", "x", output_dim=2, mask_zero=True, **table),
            layer("LSTM", "y", "words", units=1),
            head("y", *target),
            data=None if rows is None else {},
        )
        return Trainer(make_plan(drawn, rows)).network.get_layer("y")

    rows = pd.DataFrame({"say": ["a b c", "b a", "c"] * 9, "y": [0.1, 0.2, 0.3] * 9})
    assert reader(reads("x", "say", encoding="text"), rows, ["y"]).use_cudnn == "auto"
    assert reader(shaped("x", 4), input_dim=5).use_cudnn is False
