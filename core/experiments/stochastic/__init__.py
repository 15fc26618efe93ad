"""Descent on a few rows at a time: its cost, its noise, and learning from a stream."""
