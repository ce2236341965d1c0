"""One package for each kind of answer."""
