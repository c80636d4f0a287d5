"""The types that cross a process boundary. This package imports nothing else of ours."""

VERSION = 1
