"""The ranker that is trained on earlier time slices of a corpus to predict which candidates are stated later."""
