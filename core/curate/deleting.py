"""Deletes notes, and leaves no link that leads nowhere."""

from collections.abc import Collection

from notedesk.core.base.strings import count, listing, one_line
from notedesk.core.curate import moves
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.unlink import can_be_unlinked, unlink
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.text.guard.secrets import mask_secrets

_NAMED = 3  # entries, or bare paths


def delete_all(editor: Editor, paths: Collection[str]) -> str:
    """Says which links it ends, and which entries go."""
    tree, gone = editor.tree, set(paths)
    moves.require_no_symlinks(tree, gone)
    # Sub-indexes last, so that the entries in them can still be taken out.
    in_order = sorted(paths, key=tree.catalogue.pages.__contains__)
    entries = [entry for path in in_order for entry in moves.delete(editor, path)]
    linking = {page for path in paths for page in tree.backlinks(path) if not leaves_tree(page)}
    ended, staying = list[str](), list[str]()
    for page in sorted(linking.difference(gone, tree.catalogue.pages)):
        for link in tree.index.links(page):
            if (target := tree.resolver.resolve(page, link)[0]) in gone:
                place = f"{page}:{link.line}" + f" to {target}" * (len(gone) > 1)
                (ended if can_be_unlinked(link) else staying).append(place)
                if can_be_unlinked(link):
                    unlink(editor, page, target)
    said = []
    if ended:
        links = count(len(ended), "link")
        said.append(f"It ends {links}, and leaves the words: {listing(ended)}.")
    if staying:
        said.append(f"A bare path will lead nowhere: {listing(staying, _NAMED)}.")
    if len(entries) > _NAMED:
        return " ".join([*said, f"{len(entries)} index entries go too."])
    if entries:
        whose = "An" if len(gone) > 1 else "Its"
        going = f"{len(entries)} entries go" if entries[1:] else f"{whose} entry goes"
        quotes = (f'"{one_line(mask_secrets(entry)).lstrip("-*+ ")}"' for entry in entries)
        said.append(f"{going} too: {', '.join(quotes)}.")
    return " ".join(said)
