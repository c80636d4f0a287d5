"""The types that cross a process boundary, and how they travel."""

VERSION = 1
