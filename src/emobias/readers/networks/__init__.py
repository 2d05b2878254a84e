"""The paper's networks, with all folds trained as one batched model. They need only torch and numpy."""
