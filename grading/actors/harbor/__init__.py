"""Tasks out to Harbor, and its jobs back in."""
