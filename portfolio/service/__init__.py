"""What a person or a flow can ask for. Each function loads, computes, saves, and returns a typed result."""
