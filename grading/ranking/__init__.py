"""Means, intervals and paired differences over episodes."""
