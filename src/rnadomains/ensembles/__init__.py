"""Several models or conformations of one molecule: how right each domain is, and what moves."""
