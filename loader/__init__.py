"""Read files into the corpus, and publish the corpus to the graph."""
