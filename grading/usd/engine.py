"""The fork server for every job that uses OpenUSD. Cheap to import, so that a command can start it first."""

from grading.sandbox.engines import Engine

USD = Engine("grading.usd.confined.preload")
