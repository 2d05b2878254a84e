"""All that a saved model needs in order to predict. It carries these modules and what they import, and no more."""
