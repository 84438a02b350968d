"""The parts of a matching audit: scoring embeddings, and listing and counting trials."""
