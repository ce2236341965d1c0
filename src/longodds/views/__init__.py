"""Results as text, JSON, CSV and charts. No view works anything out about a game."""
