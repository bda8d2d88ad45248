import pytest

from notedesk.core.notes.transcripts.shell import with_its_files
from notedesk.core.notes.transcripts.steps import SessionStep, StepKind, StepOutcome


def followed(command, output="", outcome=StepOutcome.DONE):
    return with_its_files(
        SessionStep(StepKind.COMMAND, 0, "", "", command, output, outcome), "/p", "/h"
    )


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("cat m/a.md m/b.md", "/p/m/a.md /p/m/b.md"),
        ("sed -n '1,40p' ~/m/a.md", "/h/m/a.md"),
        ('head -n 50 "$HOME/m/a.md" | grep x', "/h/m/a.md"),
        ("cd ~/m && cat a.md; cd ..\ncat b.md", "/h/m/a.md /h/b.md"),
        ('M=~/m; /bin/cat "${M}/a.md" 2>/dev/null', "/h/m/a.md"),
        ("for f in a b; do echo $f; cat m/$f.md; done", "/p/m/a.md /p/m/b.md"),
        ("""cat "${HOME}"/{a,b}.md '{c,d}.md'""", "/h/a.md /h/b.md /p/{c,d}.md"),
        ("rg -n port m/a.md", "/p/m/a.md"),
        ("cat < m/a.md", "/p/m/a.md"),
        ("bash -lc 'cd m && cat a.md'; cat b.md", "/p/m/a.md /p/b.md"),
        ("cat m/*.md; tail -n +1 a*.md", "/p/m/*.md /p/a*.md"),
        ("cat m/*.md | wc -c; for f in *.md; do cat $f | head -3; done", ""),
        ("(cd m && cat a.md); cat b.md", "/p/m/a.md /p/b.md"),
        ("ls m/a.md; wc -l m/a.md; stat m/a.md; git add m/a.md; git diff m/a.md", ""),
        ("head -3 m/*.md; grep -l port m/a.md", ""),
        ("echo 'cat m/a.md' # cat m/b.md", ""),
        ("cat m/a.md > /tmp/copy", ""),
        ("cat > notes.txt <<'END'\ncat m/a.md\nEND\ncat m/b.md", "/p/m/b.md"),
        ("sed -i s/a/b/ m/a.md", ""),
        ("cat 'm/a.md", ""),
        ("grep b.md a.md; grep -n '' c.md", "/p/a.md /p/c.md"),
        ("cat a.md | grep -n 'see b.md'", "/p/a.md"),
        ("grep -nA 3 b.md a.md; grep -A3 -v b.md c.md", "/p/a.md /p/c.md"),
        ("grep a.md -e b.md --regexp=c.md --regexp d.md", "/p/a.md"),
        ("grep --include x.md -r -- -b.md a.md", "/p/a.md"),
        ("rg -g x.md -t md b.md a.md", "/p/a.md"),
        ("awk -F , -v n=x.md '/y/ # b.md' a.md; awk -f run.awk c.md", "/p/a.md /p/c.md"),
        ("sed -ne '1r b.md' a.md", "/p/a.md"),
    ],
)
def test_what_a_command_reads(command, files):
    assert [file for file in followed(command).reads if file.endswith(".md")] == files.split()


@pytest.mark.parametrize(
    ("command", "how", "text"),
    [
        ("echo 'At two.' >> a.md", "APPEND", "At two.\n"),
        ('echo -e "One\\nTwo">a.md', "OVERWRITE", "One\nTwo\n"),
        ("printf '%s\\n' One Two >> a.md", "APPEND", "One\nTwo\n"),
        ("cat <<'END' > a.md\n# It's > b.md\nEND\necho done", "OVERWRITE", "# It's > b.md\n"),
        ("mkdir -p m && cat >> a.md <<END\nOne\nEND", "APPEND", "One\n"),
        ("echo One | tee -a a.md >/dev/null", "APPEND", "One\n"),
        ("sed -i.bak 's/80/90/g' a.md", "REPLACE", "90"),
        ("sed -i '' 's/80/90/' a.md", "REPLACE", "90"),
        ("sed -i.before s/80/90/ a.md", "REPLACE", "90"),
        ("sed -i -e '1r b.md' -e '2r c.md' -e 's/x/c\\.d/' a.md", "OPAQUE", "c.d"),
        ("perl -pi -e 's/80/90/' a.md", "REPLACE", "90"),
        ("sed -i '/port/s/80/90/' a.md", "OPAQUE", "90"),
        ("sed -i 's/80/&0/' a.md", "OPAQUE", "&0"),
        ("sed -i 's/80/90/; s/ or 81//' a.md", "OPAQUE", "90\n"),
        ("date > a.md 2>&1", "OVERWRITE", ""),
        ("git rm -q a.md", "DELETE", ""),
        ("cp /x/a.md .", "OVERWRITE", ""),
    ],
)
def test_what_a_command_writes(command, how, text):
    edits = [edit for edit in followed(command).edits if edit.file.endswith(".md")]
    assert [(edit.file, edit.how.name, edit.new) for edit in edits] == [("/p/a.md", how, text)]


def test_a_move_names_both_ends():
    edits = followed("git mv a.md b.md; mv b.md archive/").edits
    moves = [(edit.moved_from, edit.file) for edit in edits]
    assert moves == [("/p/a.md", "/p/b.md"), ("/p/b.md", "/p/archive/b.md")]


def test_a_failed_command_did_all_but_what_it_complains_of():
    said = "bash: a.md: Read-only file system\ncat: c.md: No such file or directory"
    step = followed("echo x >> a.md; rm b.md; cat c.md d.md", said, StepOutcome.FAILED)
    assert ([edit.file for edit in step.edits], step.reads) == (["/p/b.md"], ("/p/d.md",))


def test_only_the_start_of_an_endless_script_is_followed():
    assert len(followed("cd a; cat a.md;" * 20_000).reads) == 250


@pytest.mark.parametrize(
    "rest",
    [
        "a=word; " + "a=$a$a$a$a; " * 99,
        f"a={'x' * 60_000}; echo {'$a' * 100_000} > b.md",
        f"printf '{'x' * 100_000}%s' {'y ' * 100_000} > b.md",
        'a=\'sh -c "$a"\'; sh -c "$a"',
    ],
    ids=["doubling", "repeating", "printf", "recursion"],
)
def test_a_script_that_stands_for_gigabytes_is_followed_only_so_far(rest):
    step = followed(f"cat a.md; {rest}")
    assert step.reads == ("/p/a.md",) and sum(len(edit.new) for edit in step.edits) < 2**23
