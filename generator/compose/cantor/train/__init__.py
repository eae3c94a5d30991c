"""Training `cantor`: its data, its loss, its recipe and its discriminator. Needs torch."""
