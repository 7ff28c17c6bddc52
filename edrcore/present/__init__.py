"""Results as people read them: sentences, figures and files."""
