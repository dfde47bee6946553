"""Single trees: binning features, growing, predicting and painting maps."""
