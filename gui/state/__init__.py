"""What a window is showing, and the threads that work for it."""
