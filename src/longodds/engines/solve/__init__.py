"""Open play: could a deal be won by someone who knew all of it?."""
