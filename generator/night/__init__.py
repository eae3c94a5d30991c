"""One build's new pieces: what is asked for, how it is composed, and its report."""
