"""Learn from what biologists have curated, and work through what they have not."""

__version__ = "0.1.0"
