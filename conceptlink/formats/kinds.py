"""Which files are read, and how to convert the others."""

from pathlib import Path

from conceptlink.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm")
JSON = (".json", ".jsonl", ".ndjson")
ARCHIVES = (".zip", ".imscc")
XML = (".xml", ".qti")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".fods", ".numbers")
COPY = "Copy the questions into a spreadsheet, one a row under the header 'text'."
CONVERSIONS = {
    OTHER_SPREADSHEETS: "Save it as .xlsx or CSV.",
    (".doc", ".docx", ".odt", ".rtf", ".pages", ".pdf", ".ppt", ".pptx", ".png", ".jpg", ".jpeg"): COPY,
    (".md", ".rmd", ".qmd", ".tex", ".html", ".htm", ".ipynb", ".h5p", ".apkg"): COPY,
    (".mbz",): "Restore it in Moodle, and export the question bank as Moodle XML.",
    (".yaml", ".yml", ".toml"): "Convert it to a JSON array of objects with the key 'text'.",
    (".parquet", ".feather", ".arrow", ".pkl", ".rds", ".rdata", ".sav", ".dta", ".db", ".sqlite"): "Export it as CSV.",
    (".gz", ".bz2", ".xz", ".7z", ".rar", ".tar", ".tgz"): "Unpack it.",
    (*ARCHIVES, *XML): "Give a table: CSV, xlsx or JSON.",
}
SIGNATURES = {b"PK\x03\x04": "a zip archive or a workbook", b"\xd0\xcf\x11\xe0": "an Office file", b"%PDF-": "a PDF"}


def refuse_other_formats(path: Path, sheet: str | None) -> None:
    """Stop at a file that is neither a workbook nor plain text."""
    suffix = path.suffix.lower()
    for suffixes, conversion in CONVERSIONS.items():
        if suffix in suffixes:
            raise InputError(f"{path}: {path.suffix} files are not read here. {conversion}")
    if suffix in WORKBOOKS or not path.is_file():
        return
    if sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheets: leave out --sheet")
    with path.open("rb") as file:
        start = file.read(8)
    for signature, kind in SIGNATURES.items():
        if start.startswith(signature):
            raise InputError(f"{path} is {kind} under another name: give it its own ending, or save it as CSV")
