import pytest

from kerakd.base import files


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "model"
    path.write_text("good")

    def fill_the_disk():
        with files.atomic(path) as draft:
            draft.write_text("ha")
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        fill_the_disk()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("model", "good")]


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("old", "new"):
        with files.atomic(tmp_path / "saved") as draft:
            draft.mkdir()
            (draft / name).touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["saved", "new"]
