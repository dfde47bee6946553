"""The Tree tab: one decision tree, grown and pruned a step at a time."""
