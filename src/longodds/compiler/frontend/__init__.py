"""From a function's syntax to a graph of steps that do not know their types yet."""
