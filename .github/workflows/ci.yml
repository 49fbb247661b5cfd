name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The last version in each list runs the build. .ci/matrix finds the others.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: |
            25
            17
          cache: maven
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.10
            3.15
            3.11
      # .ci/windows runs Windows builds of Java and Python, which it fetches with micromamba.
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update -qq && sudo apt-get install -qq --no-install-recommends wine wine64
      - run: .ci/run

  portable:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, launcher: ./pyferry }
          - { os: windows-latest, launcher: ./pyferry.cmd }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: "3.11"
      - run: python -m pip install pyarrow numpy pandas tzdata joblib pydantic attrs
      - name: The library's main suites
        env:
          PYTHON: ${{ steps.python.outputs.python-path }}
        run: >
          mvn --batch-mode --no-transfer-progress test --projects=integration-tests --also-make -Dexec.skip
          "-Dtest.python=$PYTHON" "-Dsurefire.includesFile=$GITHUB_WORKSPACE/.ci/portable-tests"
      - run: ${{ matrix.launcher }} run examples/weather.py:celsius examples/weather.csv
      - run: ${{ matrix.launcher }} conform
