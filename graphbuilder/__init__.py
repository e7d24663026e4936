"""Draw a Keras functional model, train it on your own file, and download it.

import graphbuilder

run = graphbuilder.train("project.json", data=frame, out="runs/first")
rows = graphbuilder.predict(run, new_frame)
"""

from graphbuilder.errors import GraphbuilderError
from graphbuilder.project.schema import Project
from graphbuilder.verbs import (
    app,
    check,
    code,
    embedding,
    evaluate,
    import_model,
    inspect,
    predict,
    presets,
    report,
    resume,
    starter,
    sweep,
    train,
)

__all__ = [
    "GraphbuilderError",
    "Project",
    "app",
    "check",
    "code",
    "embedding",
    "evaluate",
    "import_model",
    "inspect",
    "predict",
    "presets",
    "report",
    "resume",
    "starter",
    "sweep",
    "train",
]
