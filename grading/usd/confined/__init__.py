"""The only code that imports pxr. The sandbox loads it by name; nothing else may."""
