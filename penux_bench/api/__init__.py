"""The Python interface, and the only code that joins the layers. The CLI calls it too."""
