"""The public functions, one module for each command. They check arguments and pick an engine."""
