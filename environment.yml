# Everything that the build and the tests need, from conda-forge. docs/building.md says how to use it.
name: chikajobs
channels:
  - conda-forge
dependencies:
  - gxx_linux-64
  - cmake>=3.25
  - ninja
  - pkgconf
  - git
  - zlib
  # chikajobs-bench
  - cli11
  - nlohmann_json
  - fmt
  - libboost-headers
  - benchmark
  - tbb-devel
  - taskflow>=4
  # chikajobs-viewer
  - imgui
  - glfw
  - libgl-devel
  - libvulkan-headers
  - fontconfig
  - libpng
  # the tests
  - gtest
  - gmock
  - jsonschema
  - gcc_linux-64
  - gdb
