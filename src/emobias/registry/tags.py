"""The MLflow tags that runs and model versions are found by."""

FINGERPRINT, MODEL_HASH, RETIRED = "fingerprint", "model_hash", "retired"
