"""The workspace's files, as the front and the editor tools both see them."""
