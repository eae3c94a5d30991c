"""The experiments of the two papers. Each writes one small result file for an article."""
