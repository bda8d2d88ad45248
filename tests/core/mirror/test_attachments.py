from machines import LOGS, everything_in, sync_all
from notedesk.core.sync.mirror.attachments import MAX_ATTACHMENT_BYTES
from support import TOKEN, contents

PICTURE = b"\x89PNG\r\n\x1a\n\0\0\xff\xfe"


def test_only_what_a_travelling_note_links_to_travels(pair):
    laptop, server = pair
    links = "![Flow](img/flow.png) ![[rack.png]] [Key](credentials/key.png) [Env](.env)\n"
    pictures = ("img/flow.png", "photos/rack.png", "credentials/key.png", "own.png", "other.png")
    laptop.write({"logs.md": LOGS + links, "state/host.md": "![Own](../own.png)\n", ".env": "x"})
    sync_all(laptop.write(dict.fromkeys(pictures, PICTURE)), server)
    assert set(contents(server.tree)) == {"logs.md", "disks.md", "img/flow.png", "photos/rack.png"}
    sync_all(server.write({"img/flow.png": PICTURE + b"2", "photos/rack.png": None}), laptop)
    assert contents(laptop.tree)["img/flow.png"] == PICTURE + b"2"
    assert "photos/rack.png" not in contents(laptop.tree)


def test_a_large_one_is_named_and_stays(pair):
    laptop, server = pair
    large = PICTURE.ljust(MAX_ATTACHMENT_BYTES + 1)
    laptop.write({"logs.md": LOGS + "![Film](film.gif)\n", "film.gif": large})
    assert "film.gif" in laptop.run("sync").err
    server.sync()
    assert "film.gif" not in contents(server.tree)


def test_one_with_a_secret_stays(pair):
    laptop, _ = pair
    laptop.write({"logs.md": LOGS + "[Script](ship.sh)\n", "ship.sh": f"T={TOKEN}\n"}).sync()
    assert TOKEN.encode() not in everything_in(laptop.remote)


def test_two_pictures_of_one_name_wait_for_a_choice(pair):
    laptop, server = pair
    sync_all(laptop.write({"logs.md": LOGS + "![Flow](flow.png)\n", "flow.png": PICTURE}), server)
    laptop.write({"flow.png": PICTURE + b"1"})
    sync_all(laptop, server.write({"flow.png": PICTURE + b"2"}))
    laptop.run("resolve", "flow.png", "--take-other")
    sync_all(laptop, server)
    assert contents(laptop.tree) == contents(server.tree)
    assert contents(laptop.tree)["flow.png"] == PICTURE + b"2"
