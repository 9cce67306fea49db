"""What Python users pass in place of names: scikit-learn objects, and columns as Series."""
