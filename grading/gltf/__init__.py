"""Scene to GLB."""
