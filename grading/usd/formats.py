"""Which file names USD takes for layers. It ignores the case of a suffix."""

LAYER_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")


def is_layer(name: str) -> bool:
    return name.lower().endswith(LAYER_SUFFIXES)


def is_usdz(name: str) -> bool:
    return name.lower().endswith(".usdz")
