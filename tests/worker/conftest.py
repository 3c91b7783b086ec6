import pytest


@pytest.fixture(autouse=True)
def with_the_worker(worker):
    pass
