"""The local web page. The server only relays; worker processes run the same engines."""
