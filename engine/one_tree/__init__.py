"""The numbers inside one decision tree: its nodes, the choice of each split, and its score at each size."""
