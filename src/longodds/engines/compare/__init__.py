"""Several games or variants side by side."""
