def pytest_ignore_collect(config):
    """These tests need the editors and Playwright, which only `make test-editor` provides."""
    return None if config.pluginmanager.has_plugin("tests.editor.plugin") else True
