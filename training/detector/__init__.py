"""Training the learned detector, and measuring it on text that it has not seen."""
