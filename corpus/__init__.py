"""The workspace and its tables: everything that was read, down to the sentence."""
