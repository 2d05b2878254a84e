"""The profile model: a reader is a random effect around each text's consensus. It needs no retraining for a new one."""
