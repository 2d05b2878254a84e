"""Who read the text: Personal Emotional Bias (Miłkowski et al. 2021) and the profile model."""
