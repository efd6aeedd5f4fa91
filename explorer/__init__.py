"""The explorer: one web page, and the HTTP routes that serve its data from the Python interface."""
