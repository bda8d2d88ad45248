import pytest
from linear_server import KEY, Linear, label

from notedesk.core.text.guard.host_facts import find_private
from support import TOKEN, block, commit, git, run, texts, workbench, write

LESSON = "# Wait for the clock\n\nTLS fails until the clock is set.\n"


@pytest.fixture
def linear(monkeypatch):
    server = Linear()
    monkeypatch.setenv("NOTEDESK_LINEAR_URL", f"http://127.0.0.1:{server.server_port}/graphql")
    monkeypatch.setenv("NOTEDESK_LINEAR_TEAM", "ENG")
    monkeypatch.setenv("LINEAR_API_KEY", KEY)
    yield server
    server.shutdown()
    server.server_close()


def draft(path, *options):
    return run("propose", path, "--json", *options).json


def send(drafted, via, code=0):
    return run("propose", drafted["draft"], "--send", via, "--confirm", drafted["code"], code=code)


def branches(repository):
    return git(
        repository, "for-each-ref", "--format=%(refname:short)", "refs/heads/hive-mind"
    ).split()


def test_a_lesson_makes_the_whole_circuit(home, tmp_path, monkeypatch):
    shared, index = tmp_path / "shared", "# Index\n\n- `runbooks/a.md` - a.\n"
    start = commit(shared, {"INDEX.md": index, "runbooks/a.md": "# A\n\nText.\n"})
    for name in "ba":
        monkeypatch.setenv("HOME", str(home / name))
        run("init", "--shared", shared)
        run("sync")
    entry = "- `runbooks/the clock.md` - wait for it.\n"
    write(
        home / "a/codex-notes",
        {"runbooks/the clock.md": LESSON, "INDEX.md": index + entry + "- `mine.md`\n"},
    )
    drafted = draft("runbooks/the clock.md")
    assert "must confirm" in run("propose", drafted["draft"], "--send", "branch", code=1).err
    assert branches(shared) == []
    send(drafted, "branch")
    run("undo")
    send(drafted, "branch")
    [branch] = branches(shared)
    assert git(shared, "rev-parse", "main") == start
    assert (
        git(shared, "log", "-1", "--format=%ae%n%B", branch)
        == "notedesk@example.invalid\n" + drafted["text"].strip()
    )
    git(shared, "merge", "-q", branch)
    monkeypatch.setenv("HOME", str(home / "b"))
    run("sync")
    arrived = texts(home / "b/codex-notes")
    assert (arrived["runbooks/the clock.md"], arrived["INDEX.md"]) == (LESSON, index + entry)


@pytest.mark.parametrize(
    ("path", "options", "changed", "ending"),
    [
        ("a.md", [], "a.md", "one\nmine"),
        ("AGENTS.md", [], "AGENTS.shared.md", block("- rule\n- mine")),
        ("ship", [], "ship/SKILL.md", "ship\nmine"),
        (
            "own.md",
            ["--target", "guidance"],
            "AGENTS.shared.md",
            block("- rule\n- TLS fails until the clock is set."),
        ),
        ("own.md", ["--target", "skills"], "wait-for-the-clock/SKILL.md", LESSON.strip()),
    ],
    ids=range(5),
)
def test_each_source_and_target(site, path, options, changed, ending):
    site.share({"a.md": "one\n", "AGENTS.shared.md": "Preamble\n" + block("- rule")})
    site.share_skills({"ship/SKILL.md": "ship\n"})
    run("sync")
    local = {
        "codex-notes/a.md": "one\nmine",
        "codex-notes/own.md": LESSON,
        ".codex/skills/ship/SKILL.md": "ship\nmine\n",
    }
    write(site.home, local | {"AGENTS.md": "Private\n" + block("- rule\n- mine")})
    drafted = draft(path, *options)
    assert "Private" not in drafted["text"]
    send(drafted, "branch")
    repository = site.skills if "SKILL" in changed else site.shared
    assert git(repository, "show", f"{branches(repository)[0]}:{changed}").endswith(ending)


def test_the_review_marks_what_is_private_and_a_code_confirms_one_text_only(site, linear):
    site.share({})
    private = "192.168.1.20 nas.lan /home/sam/x sam@corp.org aa:bb:cc:dd:ee:ff"
    write(site.tree, {"a.md": f"{LESSON}\n{private} {TOKEN}\n"})
    drafted = draft("a.md")
    labels = ["a private address", "a host name", "a home path", "an e-mail address", "a device id"]
    assert [mark["what"] for mark in drafted["marks"]] == labels
    assert TOKEN not in "".join(texts(site.state / "review").values())
    run("propose", drafted["draft"], "--redact")
    assert "another text" in send(drafted, "linear", code=1).err and linear.requests == []
    [redacted] = run("propose", "--json").json["drafts"]
    assert (
        "+<private-address> <host-name> ~/x <e-mail-address> <device-id> REDACTED"
        in redacted["text"]
    )


def test_a_local_change_is_proposed_against_shared_as_it_is_now(site):
    site.diverge("a.md", "- a\n", "- a\n- mine\n", "- a\n- theirs\n")
    send(draft("a.md"), "branch")
    assert git(site.shared, "show", f"{branches(site.shared)[0]}:a.md") == "- a\n- mine\n- theirs"


def test_what_is_not_private():
    assert (
        find_private(
            "8.8.8.8 v10.1.2 ~/.local/bin settings.local.json git@github.com:a/b me@example.com"
        )
        == []
    )


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [("throttled", "limiting"), ("refused", "Not allowed"), ("answer lost", "Could not reach")],
)
def test_a_draft_survives_a_failed_send_and_the_retry_makes_no_duplicate(
    site, linear, fault, complaint
):
    site.share({})
    write(site.tree, {"a.md": LESSON})
    drafted, linear.fault = draft("a.md", "--model", "m1"), fault
    assert complaint in send(drafted, "linear", code=1).err
    assert [item["kind"] for item in site.inbox().values()] == ["proposal"]
    linear.fault = None
    assert "ENG-1" in send(drafted, "linear").out
    assert [(i["group"], i["sentAs"]) for i in site.inbox().values()] == [
        ("sent", "https://linear.example/ENG-1")
    ]
    [issue] = linear.data["issues"]
    assert f"{issue['title']}\n\n{issue['description']}\n" == drafted["text"]
    assert (
        issue["title"] == "[Hive Mind] Wait for the clock" and "- Model: m1" in issue["description"]
    )
    assert (issue["teamId"], issue["stateId"], issue["labelIds"]) == ("t2", "backlog", ["made"])
    assert "assigneeId" not in issue


def test_linear_s_label_is_found_in_any_case_and_a_group_is_never_applied(site, linear):
    site.share({})
    write(site.tree, {"a.md": LESSON})
    drafted = draft("a.md")
    linear.data["issueLabels"] = [label("group", "type:hive-mind", None, is_group=True)]
    assert "group of labels" in send(drafted, "linear", code=1).err
    linear.data["issueLabels"] = [label("cased", "Type:Hive-Mind", None)]
    linear.fault = "explained"
    assert "refused: The title is too long.\n" in send(drafted, "linear", code=1).err
    linear.fault = None
    send(drafted, "linear")
    assert linear.data["issues"][0]["labelIds"] == ["cased"]


@pytest.mark.parametrize(("theirs", "default"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_a_remote_is_fetched_and_pushed_to_whatever_its_hash(
    home, tmp_path, monkeypatch, theirs, default
):
    shared = tmp_path / "shared"
    git(tmp_path, "init", "-q", "-b", "main", f"--object-format={theirs}", "shared")
    commit(shared, {"a.md": "# A\n\none\n"})
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    run("init", "--shared", shared)
    run("sync")
    commit(shared, {"a.md": "# A\n\ntwo\n"})
    run("sync")
    assert texts(home / "codex-notes")["a.md"] == "# A\n\ntwo\n"
    write(home / "codex-notes", {"clock.md": LESSON})
    send(draft("clock.md"), "branch")
    assert git(shared, "show", f"{branches(shared)[0]}:clock.md") == LESSON.strip()


def test_an_agent_can_draft_but_not_send(site, linear, monkeypatch):
    site.share({})
    write(site.tree, {"a.md": LESSON})
    monkeypatch.setenv("NOTEDESK_AGENT", "codex")
    assert "Only a person" in send(draft("a.md"), "linear", code=1).err and linear.requests == []


async def test_by_keys(site, linear):
    site.share({})
    write(site.tree, {"a.md": LESSON + "\nOn nas.lan.\n"})
    async with workbench(site.tree, (160, 45)) as desk:
        await desk.press("2", "o", "1")
        assert "<<nas.lan>>" in desk.text
        await desk.press("a", "I", "enter", "n")
        assert linear.requests == []
        await desk.press("I", "y")
        await desk.sees("Sent as https://linear.example/ENG-1")
    assert "On <host-name>." in linear.data["issues"][0]["description"]


PASSWORD = "Tr0ub4dor" + "&3x"


def leaks(site, *outputs):
    drafts = texts(site.state / "review")
    return "tr0ub4dor" in " ".join([*outputs, *drafts, *drafts.values()]).lower()


@pytest.mark.parametrize("target", ["notes", "skills", "guidance"])
@pytest.mark.parametrize(
    "options", [(), ("--title", f"About {PASSWORD}"), ("--context", f"It took {PASSWORD}.")]
)
def test_a_secret_of_the_note_is_left_out_wherever_it_is_repeated(site, target, options):
    site.share({"AGENTS.shared.md": block("- Be kind.")})
    write(site.tree, {"db.md": f"# Log in with {PASSWORD}\n\nPassword: {PASSWORD}\n"})
    said = run("propose", "db.md", "--target", target, *options).out
    assert "A secret was left out" in said and not leaks(site, said)


def test_nor_does_a_file_name_carry_it(site):
    site.share({"a.md": LESSON})
    write(site.tree, {"use-tr0ub4dor-3x.md": f"# Database\n\nPassword: {PASSWORD}\n"})
    assert not leaks(site, run("propose", "use-tr0ub4dor-3x.md").out)


@pytest.mark.parametrize("labelled_here", [True, False])
def test_a_secret_that_one_side_labels_is_hidden_on_the_other(site, labelled_here):
    bare, labelled = f"# A\n\nType {PASSWORD} there.\n", f"# A\n\nPassword: {PASSWORD}\n"
    shared, local = (bare, labelled) if labelled_here else (labelled, bare)
    site.diverge("a.md", shared, local, shared)
    assert not leaks(site, run("propose", "a.md").out)


@pytest.mark.parametrize("name", ["a.md", "b.md"])
def test_a_change_to_a_note_that_shared_renamed_goes_to_its_new_path(site, name):
    site.diverge("a.md", LESSON, LESSON + "\nUse NTP.\n", LESSON)
    site.share({"a.md": None, "b.md": LESSON})
    site.inbox()
    send(draft(name), "branch")
    [branch] = branches(site.shared)
    assert git(site.shared, "ls-tree", "--name-only", branch) == "b.md"
    assert git(site.shared, "show", f"{branch}:b.md") == LESSON + "\nUse NTP."


def test_a_drafts_name_alone_shows_it(site):
    site.share({"a.md": "# A\n\nText.\n"})
    write(site.tree, {"clock.md": LESSON})
    drafted = draft("clock.md")
    assert drafted["text"] in run("propose", drafted["draft"]).out
    assert draft(drafted["draft"]) == run("propose", "--json").json["drafts"][0]


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_skill_keeps_its_modes_and_its_empty_files(site, is_shared):
    site.share({})
    scripts = {f"ship/{name}": f"echo {name}\n" for name in ("gains", "loses", "stays", "edited")}
    write(site.skills, {"other/SKILL.md": "Other.\n"})
    if is_shared:
        write(site.skills, scripts | {"ship/SKILL.md": "Ship.\n", "ship/gone": ""})
        for name in ("loses", "stays"):
            (site.skills / "ship" / name).chmod(0o755)
    site.share_skills({})
    run("sync")
    added = {"ship/bin/run it é.sh": "echo\n", "ship/__init__.py": "", "ship/SKILL.md": "Ship.\n"}
    edits = {"ship/edited": "echo anew\n", "ship/stays": "echo still\n"}
    skills = write(site.home / ".codex/skills", scripts | added | edits)
    (skills / "ship/gone").unlink(missing_ok=True)
    running = {"ship/gains", "ship/stays", "ship/edited", "ship/bin/run it é.sh"}
    for name in scripts | added:
        (skills / name).chmod(0o755 if name in running else 0o644)
    send(draft("ship"), "branch")
    git(site.skills, "merge", "-q", branches(site.skills)[0])
    assert texts(site.skills / "ship") == texts(skills / "ship")
    assert {n for n in scripts | added if (site.skills / n).stat().st_mode & 0o100} == running
    run("sync")
    assert "ship" not in run("propose").out
