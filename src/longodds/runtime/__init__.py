"""Running games: the chunk loop, under threads, processes, checkpoints and Dask."""
