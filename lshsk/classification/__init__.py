"""Shapes as concepts (section 7 of the paper): named shapes, trained classifiers and discovered regions."""
