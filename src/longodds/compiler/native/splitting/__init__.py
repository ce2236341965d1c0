"""Native code for splitting: chains of deals, each a small change from the last."""
