"""A reader model, a classifier and a mitigation are each one new file and one line of settings.py."""

import json
import shutil

import pytest
from support import ROOT, cli

FILES = {
    "readers/models/midpoint.py": """
import numpy as np

def predict(inputs):
    design = inputs.design
    return {"regression": {"MIDPOINT": np.tile(design.lows + design.spans / 2, (len(design.held_out), 1))}}
""",
    "topics/classifiers/rough.py": """
from emobias.encoders.defaults import sentence_spec
from emobias.topics.classifiers.probe import Probe

class Rough(Probe):
    description = "a probe on a text's first tokens"

def build(schema, settings, runtime):
    return Rough(sentence_spec(schema.language).model_copy(update={"max_tokens": 16}), runtime.encoder)
""",
    "topics/mitigations/topic_balance.py": """
import numpy as np
from emobias.topics.mitigation import Mitigation

class TopicBalance(Mitigation):
    does = "gives every topic the same weight"

    def weights(self, train):
        weights = np.bincount(train.topics + 1)[train.topics + 1] ** -self.strength
        return weights / weights.mean()
""",
}
LINES = {
    "Study = Literal[": 'Study = Literal["midpoint", ',
    "ClassifierName = Literal[": 'ClassifierName = Literal["rough", ',
    "    reweighting:": "    topic_balance: tuple[PositiveFloat, ...] = (1.0,)\n    reweighting:",
}
SCRIPT = """
import json, sys, emobias
corpus = emobias.read(sys.argv[1], rating="joy", label="emotion", topic="planted_topic")
settings = {"readers.studies": ["midpoint"], "audit.classifier": "rough"}
study, audit = (call(corpus, "quick", settings=settings) for call in (emobias.study_readers, emobias.audit_topics))
print(json.dumps(emobias.report(study, audit).html))
"""


@pytest.mark.slow
def test_each_reaches_the_report(study_file, tmp_path):
    package = shutil.copytree(ROOT / "src/emobias", tmp_path / "emobias")
    settings = (package / "settings.py").read_text()
    for old, new in LINES.items():
        assert settings.count(old) == 1
        settings = settings.replace(old, new)
    for name, code in (FILES | {"settings.py": settings}).items():
        (package / name).write_text(code)
    page = json.loads(cli("python", "-c", SCRIPT, study_file, cwd=tmp_path).stdout)
    for words in ("MIDPOINT", "a probe on a text", "Topic balance gives every topic the same weight"):
        assert words in page
