import pytest

import kerakd


@pytest.fixture(scope="module")
def small(student_run):
    return kerakd.load(student_run)
