name: Performance

on: pull_request

permissions:
  contents: read

concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      # HEAD is the pull request merged into its base, so HEAD^1 is the base.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Install packages
        run: scripts/setup

      - name: Check against the base
        run: >-
          scripts/check-against 'HEAD^1' --threads 1,2 --markdown - --junit check.xml --out check.json
          >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: performance
          path: check.*
