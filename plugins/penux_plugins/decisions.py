"""The built-in threshold rules, calibrators and blenders."""
