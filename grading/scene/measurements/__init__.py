"""Facts about a Scene that do not depend on how it was authored."""
