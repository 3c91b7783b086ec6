import pytest

from rigs.platforms import PYTHONS


@pytest.fixture
def python315(need):
    return need(str(PYTHONS / "newest/bin/python3"))


@pytest.fixture
def python313(need):
    return need(str(PYTHONS / "fetched/bin/python3"))
