"""Training the judge, from the labels in `training/labels`."""
