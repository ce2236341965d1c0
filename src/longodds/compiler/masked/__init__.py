"""The back end for counting: a program as Python code that runs on masked cards."""
