from graphbuilder.project.schema import Project


def graph(*nodes, heads=()):
    inputs = [{"id": name, "type": "Input", "params": {"shape": [3]}} for name in "ab"]
    heads = [{"node": name, "loss": "mse"} for name in heads]
    return Project.model_validate({"nodes": [*inputs, *nodes], "heads": heads})


def dense(name, source, units=2):
    return {"id": name, "type": "Dense", "params": {"units": units}, "inputs": [source]}


def layer(name, kind, *inputs, **params):
    return {"id": name, "type": kind, "params": params, "inputs": inputs}


def names(project):
    return [node.id for node in project.nodes]
