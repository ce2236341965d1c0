"""The chance of an event that is too rare to simulate. docs/rare.md gives the method."""
