"""Running games: the chunk loop, under threads, checkpoints and Dask."""
