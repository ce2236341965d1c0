"""Playing one game in CPython while a narrator watches."""
