# Builds and tests with the compilers and on the processors that scripts/test-platforms cannot run.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: platforms-${{ github.ref }}
  cancel-in-progress: true

jobs:
  windows:
    name: Windows, ${{ matrix.compiler }}
    runs-on: windows-2025
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { compiler: MSVC, toolset: host=x64 }
          - { compiler: clang-cl, toolset: ClangCL }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      # The runner's copy of vcpkg may be older than the baseline in vcpkg.json.
      - name: Update vcpkg
        run: |
          git -C "$env:VCPKG_INSTALLATION_ROOT" pull --ff-only origin master
          & "$env:VCPKG_INSTALLATION_ROOT/bootstrap-vcpkg.bat" -disableMetrics

      - name: Configure
        run: >-
          cmake -B build -A x64 -T ${{ matrix.toolset }}
          --toolchain "$env:VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"

      - name: Build
        run: cmake --build build --config Release --parallel 4

      # The viewer's tests need OpenGL, which the runner lacks.
      - name: Test
        run: >-
          ctest --test-dir build --build-config Release --label-exclude viewer
          --parallel 4 --no-tests=error --output-on-failure

  macos:
    name: macOS, Apple Clang ${{ matrix.sanitizer }}
    runs-on: macos-26
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        sanitizer: ["", address]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Install packages
        run: brew install googletest ninja

      - name: Configure
        run: cmake --preset release -DCHIKA_SANITIZE=${{ matrix.sanitizer }}

      - name: Build
        run: cmake --build --preset release

      - name: Test
        run: ctest --preset release --parallel 3 --no-tests=error

  arm-linux:
    name: Arm Linux, GCC
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Build and test
        run: scripts/test release

      # Unlike an emulator, this processor really reorders accesses to memory.
      - name: Soak
        run: scripts/soak
