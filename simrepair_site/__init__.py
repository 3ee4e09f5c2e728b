"""The Django project and the `simrepair` entry point."""
