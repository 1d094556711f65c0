# What ./mm takes from conda-forge where Gazebo is not installed. The Python libraries are in pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - gz-sim8>=8.10,<9
  - cxx-compiler>=2,<3
  - cmake>=3.24
  - ninja
  - pkg-config
  - pip
  - libgl-devel
