"""Drug repurposing: rank drugs for a disease, or diseases for a drug. docs/ranking.md defines the method."""
