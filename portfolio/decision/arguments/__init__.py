"""What users pass to the Python functions, checked and turned into the core's values."""
