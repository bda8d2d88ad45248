import pytest
from pool_hosts import Person, make_pool


@pytest.fixture
def pool(tmp_path):
    return make_pool(tmp_path / "pool.git")


@pytest.fixture
def alice(tmp_path, pool):
    """She has joined the pool."""
    person = Person(tmp_path, "alice")
    person.run("fixes", "on", pool)
    return person
