"""The reader models that are scored on the folds. Each is a file with `predict(inputs: Inputs) -> Predictions`.

One that `settings.Study` names can be asked for in `readers.studies`.
"""
