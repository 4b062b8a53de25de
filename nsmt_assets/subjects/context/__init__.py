"""What earlier sentences say of who or what is meant."""
