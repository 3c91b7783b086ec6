import pytest

from rigs.hosts import Model, Opencode, Pi
from rigs.x11 import X11


@pytest.fixture
def x11(need, monkeypatch):
    server = X11(need("Xvfb"), need("xclip"))
    monkeypatch.setenv("DISPLAY", server.display)
    yield server
    server.close()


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
