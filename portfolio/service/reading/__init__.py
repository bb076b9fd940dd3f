"""What is stored, as people read it. None of it needs the configuration."""
