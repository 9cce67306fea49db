"""A locked model as one JSON document, which can be sent to others."""
