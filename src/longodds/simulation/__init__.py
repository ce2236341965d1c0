"""Playing numbered deals in chunks, on any back end, and counting the scores."""
