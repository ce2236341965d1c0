"""Open play: with the whole deal known, can the game be won?"""
