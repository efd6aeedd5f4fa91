"""The Model Context Protocol server, through which an assistant reads a workspace."""
