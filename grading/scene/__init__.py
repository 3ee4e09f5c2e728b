"""An asset as plain arrays, and what can be computed from those alone."""
