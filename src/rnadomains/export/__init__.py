"""Results to files: JSON, TSV, domain structures, viewer scripts, figures and the report."""
