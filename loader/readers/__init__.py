"""A reader for each input format. All yield batches of text cells, which are then normalized and validated alike."""
