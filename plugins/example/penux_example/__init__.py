"""One example of each other common kind of plugin. Each module has its own entry point."""
