"""Single trees: coding features, growing, predicting and painting maps."""
