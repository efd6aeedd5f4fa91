"""The models `best`, `features` and `bert`."""
