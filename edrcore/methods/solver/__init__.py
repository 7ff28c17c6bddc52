"""The search for a projection and its weights, and the linear fits that it rests on."""
