"""The classifiers. Each is a file with `build(schema, settings, runtime) -> Classifier`, named in `ClassifierName`."""
