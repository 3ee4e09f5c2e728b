"""One small function for each kind of damage. It lists every place where that kind could be done."""
