"""The experiments of the conditional RBM paper, and ours after it."""
