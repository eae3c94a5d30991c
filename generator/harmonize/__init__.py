"""A user's tune or sketch, set in four parts."""
