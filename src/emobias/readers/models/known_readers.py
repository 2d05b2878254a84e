"""HuBi-Medium: an embedding of each reader, who is known through their past ratings."""

from emobias.readers.inputs import Inputs
from emobias.readers.measures import Predictions
from emobias.readers.trials import Trial


def predict(inputs: Inputs) -> Predictions:
    return {"regression": inputs.train({"HuBi-Medium": Trial("regression", inputs.texts, embed_readers=True)})}
