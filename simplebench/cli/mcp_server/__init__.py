"""The MCP server. Each call runs the command in a child process, apart from the protocol."""
