"""Studies of many fits: tuning maps, learning curves, bias and variance."""
