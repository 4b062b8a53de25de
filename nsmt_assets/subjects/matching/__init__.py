"""Which English clause translates which."""
