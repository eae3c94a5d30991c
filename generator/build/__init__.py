"""One build, from its schedule to the published site. Start at `pipeline`."""
