"""An open lesson's words and rings, beside the live plots."""
