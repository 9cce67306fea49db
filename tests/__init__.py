"""A package, or one that a dependency installs under this name would take its place."""
