"""The visual grader: frames that we render, scored by an independent judge."""
