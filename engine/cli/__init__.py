"""What the commands that need no window do."""
