"""A language model as the judge: it is prompted for the sites, and then for each verdict."""
