# `dagster dev -w workspace.yaml` loads the study that NSMT_STUDY names, by default the demo.
load_from:
  - python_module: nsmt_assets.definitions
