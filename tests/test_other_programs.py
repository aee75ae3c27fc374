"""Our files in real LibreOffice and R. Each test is skipped where its program is not installed."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from teacher import CASES, desk, edit, given, grid, write  # noqa: F401

from conceptlink.course.tagging import tag

pytestmark = pytest.mark.usefixtures("desk")

BANK = [
    ["id", "text", "concepts", "option"],
    ["1.1", "Größe einer queue?", "1.1", "1/2"],
    ["1.10", "=1+1", "1.10", "3-4"],
    ["007", "Which?", "", "1.50"],
    ["123456789012345678", "Which?", "", ""],
    ["123456789012345679", "Which?", "", ""],
    ["1-2", "Two\nlines on 2.10", "", "TRUE"],
    ["8", "栈", "2.10", ""],
    ["9", "Pop", "+/- integers", ""],
]
# LibreOffice's filter options: delimiter, quote, UTF-8, first row, column types, locale, and then whether a quoted
# cell is text and whether dates and truth values are detected.
LOCALES = {"en-US": "44,34,76,1,,1033,false,true", "de-DE": "44,34,76,1,,1031,false,true"}


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize(
    ("locale", "delimiter", "yes", "no"), [("en-US", ",", "true", "false"), ("de-DE", ";", "wahr", "falsch")]
)
def test_a_round_trip_through_libreoffice_keeps_every_correction(locale, delimiter, yes, no, tmp_path):
    def convert(*arguments):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        subprocess.run(["soffice", profile, "--headless", *arguments], check=True, capture_output=True, timeout=300)

    Path("profile/user").mkdir(parents=True)
    write(
        "profile/user/registrymodifications.xcu",
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">'
        f'<prop oor:name="ooSetupSystemLocale"><value>{locale}</value></prop></item></oor:items>',
    )
    tag(write("bank.csv", BANK), "out")
    said = {"123456789012345678": "1.1;2.10", "123456789012345679": "+/- integers;", "1-2": "2.10"}
    for identifier, concepts in said.items():
        edit("out/tags.csv", identifier, concepts=concepts, checked=yes)
    edit("out/tags.csv", "007", checked=no)
    expected = {row[0]: row[2] for row in BANK[1:] if row[2]} | {key: cell.rstrip(";") for key, cell in said.items()}
    opening = f"--infilter=CSV:{LOCALES[locale]}"
    convert(
        opening,
        "--convert-to",
        f"csv:Text - txt - csv (StarCalc):{ord(delimiter)},34,76",
        "--outdir",
        "saved",
        "out/tags.csv",
    )
    convert(opening, "--convert-to", "xlsx", "--outdir", "saved", "out/tags.csv")
    saved = Path("saved/tags.csv").read_text("utf-8")
    assert "007" not in saved
    assert no.upper() in saved  # so it was taken for a truth value, in the language of the locale

    for number, (name, bank) in enumerate(
        (name, bank) for name in ("tags.csv", "tags.xlsx") for bank in (None, "bank.csv")
    ):
        tag("bank.csv", f"fresh{number}")
        path = shutil.copy(f"saved/{name}", f"fresh{number}")
        table = tag(bank or path, f"fresh{number}").table
        assert dict(table[table["source"] == "given"][["id", "concepts"]].to_numpy()) == expected
        assert table[["id", "text"]].to_numpy().tolist() == [row[:2] for row in BANK[1:]]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_documented_lines_give_r_the_ids_and_names():
    page = (Path(__file__).parents[1] / "docs" / "your-course.md").read_text("utf-8")
    (lines,) = re.findall(r"```r\n(.*?)```", page, re.DOTALL)
    more = [["NA", "x", "+/- integers"], ["-a", "y", "id"]]
    concepts = write("c.csv", "concept\nstack\nqueue\nunused\n+/- integers\nid\n")
    tag(write("bank.csv", grid(CASES / "r_ids.csv") + more), ".", concepts)
    script = write("read.R", lines + "writeLines(c(rownames(Q), colnames(Q), typeof(Q), colSums(Q)))\n")
    assert subprocess.check_output(["Rscript", script], text=True).splitlines() == [
        *["1.1", "1.10", "1.2", "007", "NA", "-a"],
        *["stack", "queue", "+/- integers", "id"],
        *["integer", "2", "2", "1", "1"],
    ]
