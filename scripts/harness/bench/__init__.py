"""Times kiln beside its rivals. Each module takes one kind of measure."""
