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
    timeout-minutes: 45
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
      - run: .ci/run
