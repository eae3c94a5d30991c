"""Measuring the models: metrics, detectors, promotion of new weights, and experiments."""
