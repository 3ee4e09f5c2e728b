"""The benchmark as a library, with no web framework."""
