from tests.cli.conftest import own_sandbox, puppet, sandbox, shared_sandbox  # noqa: F401
