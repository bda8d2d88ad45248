"""Reading notes, and editing them without disturbing a byte."""
