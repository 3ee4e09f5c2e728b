"""OpenUSD packages, read and edited in the sandbox."""
