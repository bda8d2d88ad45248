import os
from itertools import product

from notedesk.core.base.paths import RealPaths


def test_real_paths_agree_with_the_standard_library(tmp_path):
    (tmp_path / "folder/inner").mkdir(parents=True)
    (tmp_path / "folder/note.md").touch()
    links = {"link": "folder/inner", "folder/inner/up": "../note.md", "dead": "gone/away"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    steps = ("folder", "inner", "note.md", "link", "up", "dead", "..", ".", "")
    paths = [f"{tmp_path}/{'/'.join(own)}" for own in product(steps, repeat=3)]
    paths.append(str(tmp_path) + "/a" * 1500)
    assert list(map(RealPaths().of, paths)) == list(map(os.path.realpath, paths))
