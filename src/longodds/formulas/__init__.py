"""Mathematics that the built-in formulas share."""
