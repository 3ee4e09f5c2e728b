"""Scripts that attempt repairs with a model's tools, and know only what a model is told."""
