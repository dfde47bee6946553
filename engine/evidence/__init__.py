"""What the fitted models are worth: metrics, and how far a comparison can be trusted."""
