"""The widgets that change the experiment and the timeline."""
