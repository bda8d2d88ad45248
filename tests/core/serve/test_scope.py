import os
from contextlib import suppress

import pytest
from served import APP, VAULT

from notedesk.cli.http_server import RemoteCaller
from notedesk.cli.mcp_tools import Tools
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.notes.agents.claude import project_name
from notedesk.core.recall.serve.failures import ServerError, told_discreetly
from notedesk.core.recall.serve.rate import Rate
from notedesk.core.recall.serve.scope import repository_named
from notedesk.core.recall.serve.tokens import Token
from support import commit, contents, git, host_of, run, write

OWN, HIDDEN = f"projects/{APP}/deploy.md", f"projects/{VAULT}/zebra.md"
OF_THE_HOST = [
    *("credentials/NOTES.md", "state/CURRENT.md", "ledger/2026-01.md", "tasks/TODO.md"),
    *("Tasks/b.md", "archive/state/a.md", "archive/2025/ledger/a.md", "journal/2026-01-02.md"),
]
DEPLOY = "Deploy the release with the blue pipeline after the smoke tests pass on staging."


def tools(tree, *limits, repo=""):
    token = Token("ann", "", limits or None, "")
    return Tools(RemoteCaller(host_of(tree), token, token.repository_for(repo)))


def note(text):
    return f"# Deploying\n\n{text}\n"


def refusal(call, *arguments, **named):
    with pytest.raises(NotedeskError) as raised:
        call(*arguments, **named)
    return str(raised.value)


def found(agent):
    lines = agent.search("pipeline", 100).splitlines()
    return {line.partition(":")[0] for line in lines if ".md:" in line}


@pytest.mark.parametrize(
    "text",
    [
        APP,
        "GitHub.com/Acme/App.git",
        "https://github.com/acme/app/",
        "git@github.com:acme/app.git",
        "ssh://git@github.com:22/acme/app",
    ],
)
def test_a_repository_has_one_name(text):
    assert repository_named(text) == APP


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "app",
            "acme/app",
            "github.com",
            "github.com/acme",
            "box:app",
            "/srv/acme/app",
            "file:///srv/acme/app",
        ),
        *(f"{APP}{end}" for end in ("/../vault", "/.", "//x", "\\..", "%2f..", "\0", "\n", "#x")),
        "../acme/app",
        "github.com/acme/" + "a" * 300,
        "github.com/acme/\ud800",
    ],
)
def test_an_odd_name_is_refused_and_not_mended(text):
    with pytest.raises(UsageError):
        repository_named(text)


@pytest.mark.parametrize("dialect", ["plain", "brain"])
def test_a_limited_token_sees_only_global_notes_and_those_that_are_surely_its_own(tree, dialect):
    given = {"style.md", OWN, f"projects/{APP}/runbooks/deploy.md", f"archive/{OWN}"}
    others = {
        *(HIDDEN, f"archive/{HIDDEN}", f"projects/{APP}-two/a.md", "projects/github.com/acme/a.md"),
        *("projects/app/a.md", "projects/acme-app/a.md", "projects/box/app/a.md", "projects/a.md"),
    }
    others |= {"projects/gitlab.com/acme/app/a.md", *OF_THE_HOST}
    given |= {f"projects/{APP}/tasks/a.md", "runbooks/state.md"}
    write(tree, {path: note(DEPLOY) for path in given | others})
    write(tree, {".notedesk.toml": f'dialect = "{dialect}"'})
    ann = tools(tree, APP)
    assert found(ann) == given and found(tools(tree)) == given | others
    told = ann.brief(all=True) + ann.brief(task="deploy") + ann.candidates()
    assert OWN in told and not any(f"({path})" in told or f" {path}" in told for path in others)
    missing = refusal(ann.read, "nothing.md")
    assert all(refusal(ann.read, path).replace(path, "nothing.md") == missing for path in others)
    assert found(tools(tree, "github.com/acme")) == {
        "style.md",
        "runbooks/state.md",
        "projects/github.com/acme/a.md",
    }


def test_no_answer_hints_at_another_repositorys_notes(tree):
    index = f"# Index\n\n- [Style](style.md)\n\n## Vault\n\nThe zebra pipeline is slow.\n\n- [Zebra]({HIDDEN})\n"
    newer = f"# Zebra\n\nSupersedes: [old](../../../../old.md)\nKind: gotcha\nError: pipeline is stuck\n\n{DEPLOY}\n"
    files = {"style.md": note("Use the pipeline."), "old.md": note("The old pipeline.")}
    write(tree, files | {"INDEX.md": index, HIDDEN: newer})
    write(tree, {f"projects/{VAULT}/marked.md": "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"})

    def answers(agent):
        return [
            agent.brief(all=True),
            agent.search("old pipeline"),
            agent.search("slow smoke giraffe"),
            agent.read("old.md"),
            agent.lookup_error("the pipeline is stuck"),
            agent.save("gotcha", DEPLOY),
        ]

    limited = answers(tools(tree, APP))
    assert not any(
        w in "".join(limited).lower() for w in ("zebra", "vault", "withheld", "close to")
    )
    assert "[superseded]" in limited[1] and limited[3].startswith("(Superseded.)")
    assert "no note" in refusal(tools(tree, APP).read, "INDEX.md")
    assert all("zebra" in answer.lower() for answer in answers(tools(tree, repo=VAULT)))


@pytest.mark.parametrize("entry", ["- [Now](state/CURRENT.md) - zebra", "- `state/` - zebra"])
def test_no_tool_gives_a_limited_token_the_hosts_pages(tree, entry):
    text = note(f"Error: the zebra is stuck\n\nSaved the zebra lesson. {DEPLOY}")
    write(tree, dict.fromkeys(OF_THE_HOST, text) | {"INDEX.md": f"# Index\n\n{entry}\n"})
    write(tree, {"see.md": note(f"See [it]({HIDDEN})."), HIDDEN: text, OWN: note(DEPLOY)})
    (tree / "alias.md").symlink_to("state/CURRENT.md")
    (tree / "aliases").symlink_to("tasks")
    ann = tools(tree, APP)
    told = [
        *(ann.brief(all=True), ann.brief(task="zebra"), ann.search("zebra"), ann.candidates()),
        *(ann.lookup_error("the zebra is stuck"), ann.save("gotcha", "Saved the lesson.")),
    ]
    assert [answer for answer in told if "zebra" in answer] == []
    for path in (*OF_THE_HOST, "INDEX.md", "see.md", "alias.md", "aliases/TODO.md"):
        for tool, *rest in (
            (ann.read,),
            (ann.propose,),
            (ann.candidates,),
            (ann.retire, "Old"),
            (ann.flag, DEPLOY, "No"),
        ):
            missing = refusal(tool, "nothing.md", *rest)
            assert refusal(tool, path, *rest) == missing.replace("nothing.md", path)
    assert "zebra" in tools(tree).read("state/CURRENT.md")


def test_a_brains_short_folder_is_given_until_its_name_is_in_doubt(tree):
    own = {"projects/app/a.md", "projects/acme-app/a.md"}
    write(tree, {path: note(DEPLOY) for path in (*own, "projects/vault/a.md", "global/a.md")})
    assert found(tools(tree, APP)) == own | {"global/a.md"}
    assert "projects/app/a.md" in tools(tree, APP).brief()
    run("token", "add", "bob", "--repo", "github.com/globex/app")
    assert found(tools(tree, APP)) == {"projects/acme-app/a.md", "global/a.md"}


def test_a_repeated_proposal_does_not_name_the_first(tree):
    write(tree, {"style.md": note(DEPLOY)})
    assert "zebra" in tools(tree, VAULT).propose("style.md", title="For the zebra")
    assert refusal(tools(tree, APP).propose, "style.md").startswith("This was already proposed.")


def test_an_index_that_lists_nothing_of_others_is_given(tree):
    write(
        tree,
        {
            "INDEX.md": f"# Index\n\nAsk before a release.\n\n## Notes\n\n- [Deploy]({OWN})\n",
            OWN: note(DEPLOY),
        },
    )
    assert "Ask before a release." in tools(tree, APP).brief()


def test_a_limited_token_changes_only_its_own_notes(tree):
    write(tree, {"style.md": note("Be brief."), OWN: note(DEPLOY), HIDDEN: note("Zebra.")})
    ann, before = tools(tree, APP), contents(tree)
    assert "may not" in refusal(ann.save, "gotcha", "Be long.", scope="global")
    assert "may not" in refusal(ann.retire, "style.md", "Old")
    claims = ("../../../../style.md", "../vault/zebra.md", "../vault/nothing.md")
    unnamed = refusal(tools(tree, APP, VAULT).save, "gotcha", "Be long.")
    assert f"one of {APP}, {VAULT}" in unnamed and "global" not in unnamed
    assert contents(tree) == before
    for path in (*claims, "deploy.md"):
        assert "Saved" in ann.save("correction", f"Supersedes [it]({path}).")
    assert "superseded" not in tools(tree).search("blue brief zebra", 100)
    assert "Retired" in tools(tree).retire("style.md", "Old")


@pytest.mark.parametrize("entry", ["- [A](a.md) - one", "- [[a]] - one", "- `a.md` - one"])
@pytest.mark.parametrize(
    "text",
    [
        "- [Style](../../../../style.md) (_retired_)",
        "Index. - [[style]] (_retired_)",
        "- [[style]] (_retired_) index",
        "a` [Style](style.md) (_retired_)",
        "and [Style](style.md) (_retired_)",
        f"Style{',' * 70} (_retired_)",
    ],
)
def test_a_lesson_cannot_end_a_global_note_through_the_index(tree, entry, text):
    write(
        tree, {"INDEX.md": f"# Index\n\n{entry}\n", "a.md": "# A\n", "style.md": note("Be brief.")}
    )
    ann = tools(tree, APP)
    with suppress(NotedeskError):
        ann.save("gotcha", text)
    assert "style.md" in run("brief", "--json").json["paths"]
    assert "Saved" in ann.save(
        "gotcha", "Café builds follow [the style](style.md), as `make` says."
    )


@pytest.mark.parametrize("place", ["in the repository", "Claude Code's"])
def test_a_tree_that_is_used_whole_belongs_to_its_project(home, place):
    project = home / "app"
    commit(project, {})
    git(project, "remote", "add", "origin", f"https://{APP}")
    claudes = home / ".claude/projects" / project_name(str(project)) / "memory"
    tree = project / "docs/agent-memory" if place == "in the repository" else claudes
    write(
        tree,
        {
            "MEMORY.md": "The pipeline is blue.\n\n- [Deploy](deploy.md)\n",
            "deploy.md": note(DEPLOY),
        },
    )
    own, other = tools(tree, APP), tools(tree, VAULT)
    assert "deploy.md" in own.brief() and "projects/" not in own.save("gotcha", "Seed first.")
    assert "blue" not in other.brief(all=True) and found(other) == set()
    before = contents(tree)
    for stranger in (other, tools(tree, repo=VAULT), tools(tree, APP, VAULT, repo=VAULT)):
        for scope in ("repository", "global"):
            refused = refusal(stranger.save, "gotcha", "Unseal first.", scope=scope)
            assert "one project's memory" in refused and APP not in refused
    assert "Give `repo`" in refusal(tools(tree, APP, VAULT).save, "gotcha", "Unseal first.")
    assert contents(tree) == before and "blue" in own.read("MEMORY.md")
    assert "Saved" in tools(tree).save("gotcha", "Lint first.")
    warned = run("token", "add", "bob", "--repo", VAULT, "--tree", tree).err
    assert f"warning: This tree is the memory of {APP}" in warned
    assert "warning" not in run("token", "add", "cy", "--repo", APP, "--tree", tree).err
    assert "Retired" in own.retire("deploy.md", "Old")


def test_a_repository_of_notes_is_nobodys_project(tree):
    commit(tree, {"style.md": note(DEPLOY)})
    git(tree, "remote", "add", "origin", "https://github.com/acme/notes")
    assert found(tools(tree, APP)) == {"style.md"}


def test_files_beside_the_tree_are_for_no_token(site, home):
    write(home, {"CODEX_TODO.md": note(DEPLOY), "codex-notes/style.md": note(DEPLOY)})
    assert "~/CODEX_TODO.md" in run("search", "pipeline").out
    ann = tools(site.tree)
    assert found(ann) == {"style.md"} and "TODO" not in ann.brief(all=True)
    assert "no note" in refusal(ann.read, "~/CODEX_TODO.md")


def test_a_refusal_that_names_a_place_of_the_servers_is_replaced():
    def told(error, *arguments):
        with pytest.raises(NotedeskError) as raised, told_discreetly(arguments):
            raise error
        return type(raised.value)

    for place in ("/srv/notes", "~/notes", "(/srv/notes)", "https://example.com/notes"):
        assert told(NotedeskError(f"No a.md in {place}.", "Retry."), "/") is ServerError
    assert told(PermissionError(13, os.strerror(13), "notes")) is ServerError
    assert told(UsageError(f"No /a/b.md or {OWN}.", "Retry."), "/a/b.md") is UsageError


def test_the_rate_is_over_the_last_minute():
    rate = Rate(2)
    assert [rate.wait(now) for now in (0, 30, 45, 59.5, 60, 61, 90)] == [0, 0, 15, 1, 0, 29, 0]
    unlimited = Rate(0)
    assert not any(unlimited.wait(0) for _ in range(5))


def test_an_agent_withdraws_its_own_pending_lesson_and_no_other(tree):
    others = f".pending/bob/{OWN}"
    write(tree, {".notedesk.toml": "approval = true", others: note(DEPLOY)})
    ann, waiting = tools(tree, APP), f".pending/ann/projects/{APP}/seed-first.md"
    assert waiting in ann.save("gotcha", "Seed first.")
    assert "no note" in refusal(ann.retire, others, "Wrong")
    assert "Withdrew" in ann.retire(waiting, "Wrong")
    assert [folder.name for folder in (tree / ".pending").iterdir()] == ["bob"]
    assert "Withdrew" in run("log").out
