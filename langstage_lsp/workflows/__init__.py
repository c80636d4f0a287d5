"""Workflows: what there are, what each gathers, and the messages and findings of a review."""
