"""Games as plain functions: finding them, setting their options, and running them in CPython."""
