load_from:
  - python_module:
      module_name: brain_pipeline.definitions
      attribute: defs
      location_name: brain_pipeline
