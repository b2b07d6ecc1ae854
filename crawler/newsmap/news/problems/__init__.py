"""What a run reports once it has ended."""
