from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.draft import Draft
from notedesk.core.text.merge.files import as_files, merge_files


def draft_of(local, base, shared):
    return Draft(merge_files(as_files(Difference(base, local, shared).mapped(str.encode))))


def test_a_choice_that_doubles_a_block_is_named():
    draft = draft_of("Keep a week.\n\nend\n", "Keep a day.\n\nend\n", "Keep a year.\n\nend\n")
    assert draft.doubled() == []
    draft.edit(draft.undecided[0], "Ask the owner.\n\nAsk the owner.\n")
    assert draft.doubled() == ["Ask the owner."]


def test_what_a_side_already_has_twice_is_not_named():
    twice = "Ask the owner.\n\nAsk the owner.\n\n"
    assert draft_of(twice + "a\n\nb\n", "a\n\nb\n", "a\n\nb\nc\n").doubled() == []


def test_a_doubled_secret_is_not_named():
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    draft = draft_of("one\n", "two\n", "three\n")
    draft.edit(draft.undecided[0], f"Use {token} here.\n\n" * 2)
    assert draft.doubled() and token.lower() not in str(draft.doubled()).lower()
