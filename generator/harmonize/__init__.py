"""A user's tune or sketch, set in four parts; and a four-part score, checked."""
