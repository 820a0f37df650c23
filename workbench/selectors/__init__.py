"""scikit-learn selectors, named as in the papers."""
