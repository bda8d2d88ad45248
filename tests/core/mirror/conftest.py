import pytest

from machines import DISKS, LOGS, joined


@pytest.fixture(params=["plain", "encrypted"])
def key(request, tmp_path):
    return tmp_path / "key.txt" if request.param == "encrypted" else None


@pytest.fixture
def pair(tmp_path):
    return joined(tmp_path, "laptop", "server", notes={"logs.md": LOGS, "disks.md": DISKS})
