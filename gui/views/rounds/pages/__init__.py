"""The pages of the card under the strip."""
