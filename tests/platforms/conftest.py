import pytest

from rigs.platforms import PYTHONS


@pytest.fixture
def python39(need):
    return need(str(PYTHONS / "oldest/bin/python3"))


@pytest.fixture
def python313(need):
    return need(str(PYTHONS / "fetched/bin/python3"))
