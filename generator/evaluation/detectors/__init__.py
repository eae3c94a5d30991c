"""Classifiers that try to tell a set of chorales from Bach's. They only measure, and never select.

`detection.detect` runs them all. `reduction` is what they are shown, and each other module holds
the features of one or two detectors.
"""
