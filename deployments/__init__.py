"""Running the flows: schedules, serving, the demo and example configuration."""
