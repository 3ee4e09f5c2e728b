"""Where episodes come from: our runner, Harbor, and attempts made elsewhere."""
