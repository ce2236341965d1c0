"""Playing many deals and counting the scores."""
