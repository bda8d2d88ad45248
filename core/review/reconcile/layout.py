"""What a shared repository holds that looks like guidance or skills, where we do not read them."""

import posixpath

from notedesk.core.base.strings import listing
from notedesk.core.review.reconcile.clone import Clone
from notedesk.core.review.reconcile.guidance import BEGIN, END, PATH, SHARED_FILE
from notedesk.core.review.reconcile.skills import skill_names

_SKILLS_ARE = "A skill is read from NAME/SKILL.md, at the top of the skills repository."


def unread_guidance(notes: Clone) -> str:
    """For a repository that gives no guidance. One that holds nothing like it is fine."""
    misplaced = _named(notes, SHARED_FILE)
    found = misplaced or [path for path in (PATH, "CLAUDE.md") if path in notes.files]
    return (
        f"The shared notes give no guidance, though they have {listing(found, 3)}. It is read from "
        f"a file {SHARED_FILE} at their top, between {BEGIN.decode()} and {END.decode()}."
        if found
        else ""
    )


def unread_skills(notes: Clone, skills: Clone) -> str:
    if skills.head is None:
        # Those in a hidden folder are for work on the repository itself.
        found = [path for path in _named(notes, "SKILL.md") if not path.startswith(".")]
        return (
            f"No skill is installed from the shared notes, though they have {listing(found, 3)}. "
            f"{_SKILLS_ARE} Name that in the `skills` setting."
            if found and not skills.exists
            else ""
        )
    if skill_names(path for path, blob in skills.files.items() if blob.is_regular):
        return ""
    found = _named(skills, "SKILL.md") or sorted({p.partition("/")[0] for p in skills.files})
    has = f"it has {listing(found, 3)}" if found else "it is empty"
    return f"The skills repository offers no skill: {has}. {_SKILLS_ARE}"


def _named(clone: Clone, name: str) -> list[str]:
    return sorted(path for path in clone.files if posixpath.basename(path).lower() == name.lower())
