"""The JSON-RPC server: connections, dispatch and handlers, on stdio or a socket."""

from unstuck.rpc.lsp_types import load_lsp_types

load_lsp_types()
