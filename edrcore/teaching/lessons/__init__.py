"""What each classroom lesson computes, and the sentence that reads its result."""
