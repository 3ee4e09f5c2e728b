"""One module per command. Those that need no database import no Django."""
