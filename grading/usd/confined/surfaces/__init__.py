"""From the geometry of one prim to triangles."""
