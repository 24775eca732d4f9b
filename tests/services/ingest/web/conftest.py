import shutil
from contextlib import closing

import pytest

from peerage.services.ingest.web.pace import Pace
from peerage.shared.storage.database import Database


@pytest.fixture
def pace(tmp_path, sqlite_template):
    path = shutil.copy(sqlite_template, tmp_path / "paces.db")
    with closing(Database(f"sqlite:///{path}", is_durable=False)) as database:
        yield Pace(database)
