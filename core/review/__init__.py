"""What has changed since a person last looked."""
