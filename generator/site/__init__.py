"""Pages, quiz questions and plots."""
