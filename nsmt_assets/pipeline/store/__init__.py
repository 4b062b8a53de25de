"""Manifests, fingerprints, locks, and the planner that says what is stale."""
