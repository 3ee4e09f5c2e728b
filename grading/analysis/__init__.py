"""Running the three graders on an episode, and explaining what they found."""
