"""After the choice: the chosen settings refitted on every labelled row, and applied to new ones."""
