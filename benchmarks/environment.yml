# The libraries that benchmarks/run compares with.
name: sdkde-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy
  - pandas
  - tabulate
  - tqdm
  - joblib
  - scipy
  - scikit-learn
  - statsmodels
  - pytorch-cpu
  - kdepy
  - getdist
  - mlpack
  - rpy2
  - r-kernsmooth
  - r-ks
  - r-kde1d
