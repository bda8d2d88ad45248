"""What notes cite outside themselves, and whether it is still there."""
