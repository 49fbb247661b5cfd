"""The parts of .ci/embedding, and the projects that they build."""
