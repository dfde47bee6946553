"""Tables, experiments and predictions on their way in and out of the window."""
