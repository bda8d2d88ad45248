"""Three-way text merge. Conflicts are values; markers are one way to draw them."""
