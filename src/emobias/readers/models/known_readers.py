"""HuBi-Medium: an embedding of each reader, who is known through their past ratings."""

from emobias.readers.inputs import Inputs
from emobias.readers.measures import R2, Predictions
from emobias.readers.trials import Trial


def predict(inputs: Inputs) -> Predictions:
    return {R2: inputs.train({"HuBi-Medium": Trial(R2, inputs.texts, embed_readers=True)})}
