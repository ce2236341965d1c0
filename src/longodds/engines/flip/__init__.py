"""The blind card flip: a walk over the corners of a cube. Bit i of a corner is card i + 1, up."""
