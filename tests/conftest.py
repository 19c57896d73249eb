import compileall

import jugplan


def pytest_sessionstart():
    """Compile jugplan once. With PYTHONDONTWRITEBYTECODE set, each process that a test starts would do it again."""
    for folder in jugplan.__path__:
        compileall.compile_dir(folder, quiet=1)
