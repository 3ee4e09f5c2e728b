"""What a dataset stores, how it is identified, and the vocabulary that every layer shares."""
