"""`simplebench mcp`."""

from simplebench.cli import flags
from simplebench.errors import missing_extra


def mcp(config: flags.Config = None) -> None:
    """Serve run and compare to an agent, over MCP on stdio.

    Server addresses, keys and Python files come only from the config.
    """
    import asyncio

    from simplebench.config.file import load_config

    try:
        from simplebench.cli.mcp_server.server import serve
    except ImportError:
        raise missing_extra("mcp", "The MCP server") from None
    asyncio.run(serve(load_config(config).path))
