"""The importance classifier, which separates a paper's own contribution from its background knowledge."""
