"""The JSON-RPC server: connections, dispatch and handlers, on stdio or a socket."""
