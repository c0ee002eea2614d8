"""The faces that other programs talk to: the HTTP API with its dashboard, the MCP server, and the hook's client."""

DEFAULT_PORT = 8765
TOKEN_VARIABLE = "BRAIN_API_TOKEN"
API_PREFIX = "/api/brain"
DASHBOARD = "/brain"
