"""From a request or a task to a finished piece: plans, search and selection."""
