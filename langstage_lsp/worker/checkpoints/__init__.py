"""A checkpointer whose size grows with the conversation, and not with its square."""
