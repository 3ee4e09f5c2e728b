"""A small vocabulary for modelling articulated objects, and the USD text that it becomes."""
