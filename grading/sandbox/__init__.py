"""Limited child processes for everything that touches untrusted bytes."""
