#!/usr/bin/env python
"""`python manage.py X` is `simrepair X`."""

from simrepair_site.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
