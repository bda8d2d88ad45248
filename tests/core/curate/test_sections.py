"""A section becomes a note of its own."""

from support import contents, findings, run, texts, workbench, write

NOTES = {
    "INDEX.md": "- [Deploy](ops/deploy.md) - how we ship\n- [B](b.md) - other\n",
    "ops/deploy.md": (
        "# Deploy\n\nRead [the hangs](#known-hangs) first.\n\n"
        "## Steps\n\nDrain the queue before all else. See [b][1].\n\n"
        "## Known hangs\n\nThe second worker hangs on a full disk. See [steps](#steps).\n\n"
        "### On Fridays\n\nMore so.\n\n[1]: ../b.md\n"
    ),
    "b.md": "# B\n\nSee [Fridays](ops/deploy.md#on-fridays) and [[deploy#Known hangs]].\n",
}


def test_links_anchors_and_the_index_follow_an_extracted_section(tree):
    before = contents(write(tree, NOTES))
    run("note", "extract", "ops/deploy.md", "known hangs", "hangs.md")
    now = texts(tree)
    assert now["hangs.md"] == (
        "# Known hangs\n\nThe second worker hangs on a full disk. See [steps](ops/deploy.md#steps).\n\n"
        "## On Fridays\n\nMore so.\n\n[1]: b.md\n"
    )
    assert "- [Known hangs](../hangs.md) — The second worker hangs" in now["ops/deploy.md"]
    assert now["ops/deploy.md"].endswith("\n\n[1]: ../b.md\n")
    assert "[Fridays](hangs.md#on-fridays)" in now["b.md"] and "(hangs.md)" in now["INDEX.md"]
    assert not findings()
    run("undo")
    assert contents(tree) == before


def test_a_split_leaves_the_opening_and_a_link_to_each_part(tree):
    write(tree, NOTES)
    run("note", "split", "deploy")
    now = texts(tree)
    assert "[steps](deploy.md#steps)" in now["ops/known-hangs.md"]
    assert now["ops/steps.md"].endswith("See [b][1].\n\n[1]: ../b.md\n") and not findings()


def test_a_heading_that_is_not_there_is_answered_with_those_that_are(tree):
    write(tree, NOTES)
    assert "Steps, Known hangs" in run("note", "extract", "deploy", "nothing", code=1).err
    assert "no two sections" in run("note", "split", "b.md", code=1).err


async def test_a_section_is_picked_in_notes(tree):
    async with workbench(write(tree, NOTES)) as desk:
        await desk.press("2")
        await desk.pick("worker")
        await desk.press("T")
        await desk.type("Fridays")
        await desk.press("y")
    assert texts(tree)["ops/on-fridays.md"].startswith("# On Fridays\n\nMore so.\n")
