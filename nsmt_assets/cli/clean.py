"""`nsmt clean`: freeing the disk of what a study no longer names."""

import click

from nsmt_assets.pipeline.opening import open_study


def _amount(size: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size / 1e3:,.1f} kB"


@click.command()
@click.argument("study")
@click.option("--yes", is_flag=True, help="Delete what is listed. It cannot be brought back.")
def clean(study: str, yes: bool) -> None:
    """List what is stored but no longer part of the study, and with --yes delete it."""
    from nsmt_assets.pipeline.store import leftovers

    plan, planner = open_study(study)
    assets = plan.folder / "assets"
    sizes = {leftover: leftover.size() for leftover in leftovers.leftovers(planner)}
    if not sizes:
        return click.echo("There is nothing to clean.")
    for leftover, size in sizes.items():
        click.echo(f"{_amount(size):>10}  {leftover.folder.relative_to(assets)}: {leftover.why}")
    total = f"{_amount(sum(sizes.values()))} in {assets}"
    if not yes:
        return click.echo(f"{total}. Nothing was deleted: add --yes to delete it.")
    for leftover in sizes:
        leftovers.delete(leftover, plan.folder)
    keys = {leftover.place.parent.relative_to(assets).as_posix() for leftover in sizes}
    if (gone := keys - planner.graph.assets.keys()) and (plan.folder / "dagster").is_dir():
        from nsmt_assets.defs.instance import forget

        forget(plan, gone)
    return click.echo(f"Deleted {total}.")
