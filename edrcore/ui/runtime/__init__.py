"""What keeps a visit going: state, links and background jobs."""
