"""Reading a user's bank, whatever its format."""

from pathlib import Path

from conceptlink.bank import Bank
from conceptlink.errors import InputError
from conceptlink.formats.moodle import Quiz
from conceptlink.formats.names import Names, fold
from conceptlink.formats.sheet import Layout, read_sheet
from conceptlink.formats.syllabus import read_syllabus


def read_bank(
    path: str | Path, concepts: str | Path | None = None, layout: Layout | None = None, encoding: str | None = None
) -> Bank:
    """The exercises that the user tagged in any file that `tag` reads. Predictions are not tags. Nothing is written."""
    path = Path(path)
    syllabus = read_syllabus(Path(concepts), encoding) if concepts else None
    listed = syllabus.concepts if syllabus else None
    is_quiz = path.suffix.lower() == ".xml"
    sheet = Quiz(path, listed).sheet if is_quiz else read_sheet(path, listed, layout or Layout(), encoding)
    tagged = [exercise for exercise in sheet.exercises if exercise.given is not None and fold(exercise.text)]
    if not tagged:
        raise InputError(f"{path} has no tagged exercise: fill in a column 'concepts'")
    names = listed or Names.used_in(tag for exercise in tagged for tag in exercise.given or ())
    tags = [names.resolve(exercise.given or (), exercise.place) for exercise in tagged]
    texts = [str(exercise.text) for exercise in tagged]
    return Bank.from_tags(texts, tags, names.names, syllabus.descriptions if syllabus else None)
