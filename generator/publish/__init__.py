"""Putting results in place: the site's folder and budget, its preview, and git's branches."""
