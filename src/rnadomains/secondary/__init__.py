"""Secondary structure: base pairs from coordinates, and the stems and junctions that they form."""
