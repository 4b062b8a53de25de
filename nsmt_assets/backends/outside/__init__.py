"""Someone else's system, which only translates."""
