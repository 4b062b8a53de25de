"""The commands that make the weights which the package ships. They are not in the wheel."""
