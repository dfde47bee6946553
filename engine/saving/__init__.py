"""Experiment files. docs/file-format.md is their specification, and every later release must go on reading it."""
