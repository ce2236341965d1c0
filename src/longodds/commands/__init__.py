"""The public functions, one for each command. They check arguments and pick an engine."""
