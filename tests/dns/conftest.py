import pytest

from urlyard.dns import servers


@pytest.fixture(autouse=True)
def no_system_resolver(monkeypatch, tmp_path_factory):
    """A test that forgets to name its server fails, rather than asking the machine's."""
    empty = tmp_path_factory.getbasetemp() / "resolv.conf"
    empty.touch()
    monkeypatch.setattr(servers, "SYSTEM_CONFIGURATION", empty)
