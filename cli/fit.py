"""fit."""

import click

from notedesk.cli.common import dry_run_option, json_option, project_for, tree_option
from notedesk.cli.output import say, say_json
from notedesk.cli.plans import plan_json, report
from notedesk.core.base.strings import one_name
from notedesk.core.curate.fit.fitting import FitRow, Fitting
from notedesk.core.curate.fit.homes import Treatment
from notedesk.core.curate.fit.options import PieceOptions
from notedesk.core.curate.fit.proposal import propose
from notedesk.core.curate.fit.writing import fit_plan
from notedesk.core.desk.fit_pages import fullest_page, page_named
from notedesk.core.desk.project_upkeep import take_project
from notedesk.core.notes.budget import NEARLY_FULL
from notedesk.core.store.apply import apply
from notedesk.core.store.plan import actor_of
from notedesk.core.text.guard import safe


@click.command("fit")
@click.argument("page", required=False)
@tree_option
@dry_run_option
@json_option
def fit_command(page: str | None, tree: str | None, dry_run: bool, as_json: bool) -> None:
    """Make a page that always loads fit its agent's limit, and lose no word.

    PAGE is the index, unless you name another, such as CLAUDE.md. A tenth of the limit is left
    free. Exits 1 if it cannot be made to fit.
    """
    project = take_project(project_for(tree))
    member, path = page_named(project, page) if page else fullest_page(project)
    options, host = PieceOptions(member, path), project.host
    fitting, name = propose(options), project.name(member, path).removeprefix("./")
    plan = project.placed(member, fit_plan(fitting, actor_of(host.environment)))
    entry = apply(host, plan) if plan.writes and not dry_run else None
    if as_json:
        say_json(plan_json(host, plan, entry) | {"fit": _json(name, fitting)})
    elif plan.writes:
        say("\n".join(map(_row, _changed(fitting))))
        report(host, plan, entry, as_json=False)
    elif fitting.share <= NEARLY_FULL:
        say(f"{name} fits: it fills {fitting.share:.0%} of {fitting.limit.in_words}.")
    else:
        say(f"{name} fills {fitting.share:.0%} of its limit, and nothing in it can be moved.")
    raise SystemExit(int(fitting.share > NEARLY_FULL))


def _changed(fitting: Fitting) -> list[FitRow]:
    return [each for each in fitting.outcomes if each.ruling.treatment is not Treatment.KEEP]


def _row(outcome: FitRow) -> str:
    home = f" -> {outcome.home.path}" if outcome.home else ""
    return one_name(f"  {outcome.ruling.treatment:11}{outcome.piece.title}{home}")


def _json(name: str, fitting: Fitting) -> dict[str, object]:
    limit, (size, lines) = fitting.limit, fitting.size
    before = Fitting(fitting.options, {}).size
    return {
        "page": name,
        "unit": f"{limit.unit.name}s",
        "limit": {"size": limit.size, "lines": limit.lines or None},
        "before": {"size": before[0], "lines": before[1]},
        "after": {"size": size, "lines": lines},
        "rows": [
            {
                "line": each.piece.start + 1,
                "title": safe(each.piece.title),
                "action": each.ruling.treatment.name.lower().replace("_", "-"),
                "reads": fitting.options.uses.get(each.piece, 0),
                "to": each.home and each.home.path,
            }
            for each in _changed(fitting)
        ],
    }
