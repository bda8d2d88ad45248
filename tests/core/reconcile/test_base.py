import shutil

from notedesk.core.base.hashing import digest
from support import git, run, write

NOTE = "runbooks/a.md"
V1 = "# A\n\none\n\ntwo\n\nthree\n\nfour\n"
V2 = V1.replace("one", "uno")
V3 = V2.replace("four", "cuatro")


def base(text, source):
    return {"source": source, "hash": digest(text.encode())}


def shallow_clone(site):
    shutil.rmtree(site.clone, ignore_errors=True)
    site.clone.parent.mkdir(parents=True, exist_ok=True)
    git(site.home, "clone", "-q", "--depth=1", site.shared.as_uri(), site.clone)


def test_a_merge_that_the_preflight_skipped_is_an_update_with_an_exact_base(site):
    site.share({NOTE: V1})
    site.share({NOTE: V2})
    write(site.tree, {NOTE: V1})
    assert run("preflight", "--json").json["status"] == "preflight-noop"
    item = site.inbox()[NOTE]
    assert (item["kind"], item["skipped"], item["base"]) == ("update", True, base(V1, "history"))


def test_equality_is_remembered_though_it_leaves_no_event(site):
    item = site.diverge(NOTE, V1, V1 + "mine\n", V2)
    assert (item["kind"], item["base"]) == ("mergeable", base(V1, "reviewed"))
    assert not site.ledger.exists()


def test_an_edited_note_with_no_review_gets_a_labelled_guess(site):
    for version in (V1, V2, V3):
        site.share({NOTE: version})
    write(site.tree, {NOTE: V2.replace("two", "two, mine")})
    assert site.inbox()[NOTE]["base"] == base(V2, "guessed")


def test_with_no_earlier_version_the_view_is_two_way(site):
    site.share({NOTE: V1})
    write(site.tree, {NOTE: V1 + "mine\n"})
    item = site.inbox()[NOTE]
    assert (item["kind"], item["base"]) == ("conflict", None)


def test_a_review_is_recovered_from_a_depth_one_clone_and_then_offline(site):
    ref = site.share({NOTE: V1})
    site.share({NOTE: V2})
    write(site.tree, {NOTE: V1 + "mine\n"})
    site.record(path=NOTE, decision="merged", sharedHash=digest(V1.encode()), sharedRef=ref[:12])
    site.record(path=NOTE, decision="preflight-worklist", sharedHash=digest(V2.encode()))
    shallow_clone(site)
    assert site.inbox(fetch=False)[NOTE]["base"] == base(V1, "reviewed")
    shallow_clone(site)
    shutil.rmtree(site.shared)
    result = run("status", "--json", "--fetch")
    assert result.json["items"][0]["base"] == base(V1, "reviewed")
    assert "Could not fetch the shared notes" in result.err


def test_a_hash_that_the_text_does_not_have_is_no_base(site):
    ref = site.share({NOTE: V1})
    site.share({NOTE: V2})
    write(site.tree, {NOTE: V1 + "mine\n"})
    site.record(path=NOTE, decision="merged", sharedHash=digest(b"other"), sharedRef=ref[:12])
    assert site.inbox()[NOTE]["base"]["source"] == "guessed"


def test_a_newer_version_that_local_equals_overtakes_the_review(site):
    site.share({NOTE: V1})
    site.record(path=NOTE, decision="merged", sharedHash=digest(V1.encode()))
    site.share({NOTE: V1 + "later retracted\n"})
    site.share({NOTE: V2})
    write(site.tree, {NOTE: V1 + "later retracted\n"})
    assert site.inbox()[NOTE]["kind"] == "update"


def test_a_models_keep_local_moves_no_base_and_waits_for_a_person(site):
    site.diverge(NOTE, V1, V1 + "mine\n", V2)
    site.record(path=NOTE, decision="preflight-worklist")
    site.record(path=NOTE, decision="local-authoritative", sharedHash=digest(V2.encode()))
    item = site.inbox()[NOTE]
    assert (item["skipped"], item["base"]) == (True, base(V1, "reviewed"))
    run("resolve", NOTE, "--keep-local")
    assert site.inbox() == {}


def test_declined_lines_do_not_come_back(site):
    site.diverge(NOTE, V1, V1, V2)
    run("resolve", NOTE, "--keep-local")
    site.share({NOTE: V3})
    assert site.inbox()[NOTE]["kind"] == "mergeable"
    run("resolve", NOTE, "--merge")
    assert site.read(NOTE) == V1.replace("four", "cuatro")


def test_an_undone_decision_does_not_count_nor_the_equality_that_it_made(site):
    site.diverge(NOTE, V1, V1 + "mine\n", V2)
    run("resolve", NOTE, "--take-shared")
    assert site.inbox() == {}
    run("undo")
    item = site.inbox()[NOTE]
    assert (item["held"], item["base"]) == (True, base(V1, "reviewed"))


def test_deleting_the_cache_changes_no_result(site):
    site.diverge(NOTE, V1, V1 + "mine\n", V2)
    before = site.inbox()
    shutil.rmtree(site.home / ".cache")
    assert site.inbox() == before
