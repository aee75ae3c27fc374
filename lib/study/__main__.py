"""Execute the study's notebooks, and regenerate every table and figure. Set-up happens first, if it is needed."""

import argparse
import os
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import yaml

from conceptlink.errors import InputError
from conceptlink.progress import say
from lib.study.folders import ROOT, output_root
from lib.study.run import digest
from lib.study.runner.notebooks import Notebook, read_profile
from lib.study.runner.verify import verify
from lib.study.schedule import missing, prepare
from lib.study.store import Store


def parser() -> argparse.ArgumentParser:
    epilog = "./run_all.sh --test lints, type-checks and tests; ./run_all.sh --lab opens JupyterLab."
    options = argparse.ArgumentParser("./run_all.sh", description=__doc__, epilog=epilog)
    add = options.add_argument
    add("notebooks", nargs="*", metavar="NUMBER", help="only these notebooks, such as 03 06")
    add("--profile", default="cpu", help="cpu (default), paper, smoke, or a YAML file")
    add("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="override a parameter (YAML)")
    add("--fresh", action="store_true", help="compute every run again; a restart goes on where it stopped")
    add("--verify", type=int, metavar="N", help="compute N stored runs again; fail if they disagree")
    add("--only", default="", metavar="WORDS", help="with --verify, draw from runs like 'method=ptmltc shots=1'")
    add("--plan", action="store_true", help="count the missing runs, fetch their models, and stop")
    add("--scheduler", metavar="URL", help="send the runs to a Dask cluster")
    return options


def study(arguments: argparse.Namespace) -> bool:
    notebooks = _choose(arguments.notebooks)
    profile = read_profile(arguments.profile)
    overrides = {name: yaml.safe_load(value) for name, value in arguments.p}
    parameters = {name for notebook in Notebook.all() for name in (notebook.name, *notebook.defaults)}
    if unknown := (set(profile) - parameters) | set(overrides).difference(*(n.defaults for n in notebooks)):
        raise InputError(f"none of these notebooks has the parameter {min(unknown)!r}")
    changes = {notebook: notebook.changes(profile, overrides) for notebook in notebooks}

    name = Path(arguments.profile).stem + "-custom" * bool(overrides)
    committed = name == "cpu" and not any(changes.values())
    os.environ["CONCEPTLINK_OUT"] = str(ROOT if committed else ROOT / "out" / name)
    if arguments.scheduler:
        os.environ["CONCEPTLINK_SCHEDULER"] = arguments.scheduler
    runs = [run for notebook in notebooks for run in notebook.runs(changes[notebook])]
    if arguments.verify is not None:
        return verify(runs, Store.default(), arguments.verify, arguments.only.split())

    marks = ROOT / "out" / "fresh" / digest([name, sorted(run.key for run in runs)])
    if arguments.fresh:
        marks.mkdir(parents=True, exist_ok=True)
        os.environ["CONCEPTLINK_FRESH"] = str(marks)
    prepare(missing(runs, Store.default()))
    if arguments.plan:
        return True
    for number, notebook in enumerate(notebooks, 1):
        say(f"Notebook {number} of {len(notebooks)}: {notebook.name}")
        start = time.monotonic()
        notebook.execute(changes[notebook], output_root() / "notebooks")
        say(f"  done in {time.monotonic() - start:.0f} s")
    if arguments.fresh:
        shutil.rmtree(marks, ignore_errors=True)
    say(f"Notebooks, tables and figures are under {output_root()}.")
    return True


def _choose(numbers: Sequence[str]) -> list[Notebook]:
    notebooks = {notebook.name[:2]: notebook for notebook in Notebook.all()}
    wanted = [Path(number).name.partition("_")[0].zfill(2) for number in numbers] or list(notebooks)
    if unknown := set(wanted) - set(notebooks):
        raise InputError(f"there is no notebook {min(unknown)}: choose from {' '.join(notebooks)}")
    return [notebooks[number] for number in dict.fromkeys(wanted)]


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return 0 if study(parser().parse_intermixed_args(argv)) else 1
    except (InputError, yaml.YAMLError) as error:
        message = f"error: {error}"
    except KeyboardInterrupt:
        say("Stopped. Finished runs are kept, and the same command goes on from here.")
        return 130
    say(message)  # only now has the traceback let go of any unfinished progress bar
    return 1


if __name__ == "__main__":
    sys.exit(main())
