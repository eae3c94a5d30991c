"""The listening test, "Bach or machine?"."""
