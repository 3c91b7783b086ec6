import pytest

from rigs.hosts import Model, Opencode, Pi


@pytest.fixture
def make_host(need, home, worker, tmp_path):
    model = Model()

    def make(name):
        place = tmp_path / "a home", model
        if name == "pi":
            return Pi(need(name), *place, OCR_HOME=str(home.path))
        return Opencode(need(name), int(name[-1]), *place, OCR_HOME=str(home.path))

    yield make
    model.close()
