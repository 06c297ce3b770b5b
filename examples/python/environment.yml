# What `run` needs to build, test and check the package. The compiler and Eigen are the system's.
name: sdkde-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - nanobind>=2.12,<3
  - scikit-build-core
  - numpy
  - scipy
  - scikit-learn
  - pandas
  - matplotlib-base
  - pytest
  - hypothesis
  - mypy
