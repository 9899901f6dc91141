"""From a request to a running process, at the first start, a restart or a handover."""
