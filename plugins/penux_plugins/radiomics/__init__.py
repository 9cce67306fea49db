"""Radiomics: shape, intensity and texture of one outlined slice."""
