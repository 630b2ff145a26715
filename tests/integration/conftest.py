def pytest_configure(config):
    config.addinivalue_line("markers", "only(*names): for these clients alone")
    config.addinivalue_line("markers", "lengthy: left to `make agents`")
