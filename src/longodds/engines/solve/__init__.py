"""Open play: whether a deal could be won by someone who knew all of it."""
