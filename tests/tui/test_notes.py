import tracemalloc

from notedesk.core.desk.upkeep import take_snapshot
from notedesk.tui.views.preview import preview
from support import host_of, run, workbench, write

NOTES = {
    "INDEX.md": "# Index\n\n## Network\n\n- [DNS](dns.md) - local\n  names. (_pending_)\n",
    "dns.md": "# DNS\n\nSee [the proxy](proxy.md).\n\n<!-- hidden -->\n",
    "proxy.md": "# Proxy\n\n" + "Filler.\n\n" * 50 + "Le réseau est lent.\n",
    "blob.md": b"\0\1\2",
}


async def test_the_index_the_preview_and_following_links(tree):
    async with workbench(write(tree, NOTES)) as desk:
        await desk.press("2", "j")
        assert "Network > dns.md local names. pending" in desk.words
        assert "Not in the index blob.md unreadable" in desk.words and "hidden" not in desk.text
        await desk.press("v")
        assert "<!-- hidden -->" in desk.text
        await desk.press("v", "f", "enter")
        assert "proxy.md" in desk.cursor and "Linked from: dns.md" in desk.text
        await desk.press("backspace")
        assert "dns.md" in desk.cursor


async def test_search_reads_the_full_text_and_shows_the_hit(tree):
    async with workbench(write(tree, NOTES)) as desk:
        await desk.press("2")
        await desk.pick("reseau")
        assert "1 match" in desk.text and "Le réseau est lent." in desk.text
        await desk.press("escape")
        assert "dns.md" in desk.text


async def test_history_shows_each_change_and_undoes_an_earlier_one(site):
    site.share({"a.md": "alpha\n", "b.md": "beta\n"})
    run("preflight")
    for name in ("a.md", "b.md"):
        run("resolve", name, "--merge")
    async with workbench(site.tree) as desk:
        await desk.press("4", "j")
        assert "+ alpha" in desk.text and "preflight-worklist" in desk.text
        await desk.press("x", "y")
    assert [file.name for file in site.tree.iterdir()] == ["b.md"]


def test_a_very_long_page_costs_little_more_than_its_text(tree):
    lines = "".join(f"- Entry {n} of a page that goes on and on and on.\n" for n in range(30_000))
    snapshot = take_snapshot(host_of(write(tree, {"long.md": f"{lines}The needle.\n"})))
    snapshot.tree.index.need()  # its one parse
    tracemalloc.start()
    try:
        detail = preview(snapshot, "long.md", False, "needle")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * len(lines)
    assert detail.blocks[detail.reveal].spans == [("The needle.", "strong")]
