"""The model-labelled sites and verdicts that the scorer learns from and is measured on."""
