"""From shader networks and texture files to materials and images."""
