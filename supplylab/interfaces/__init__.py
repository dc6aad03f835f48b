"""The command line, the MCP server and the pytest plugin. They only parse input and print results."""
