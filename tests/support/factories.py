"""Write input files and unpack stored workspaces."""

import csv
import shutil

from support.environment import PROJECT_ROOT


def write_rows(path, rows):
    """Write the dictionaries `rows` to `path` as CSV, with the union of their keys as header. Return `path`."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_text(path, text):
    """Write the lines of `text` to `path` without their indentation. Return `path`."""
    path.write_text("".join(line.strip() + "\n" for line in text.strip().splitlines()), encoding="utf-8")
    return path


def unpack_stored_workspace(format_number, directory):
    """Unpack the stored workspace of `format_number` into `directory`, and return the workspace's path."""
    shutil.unpack_archive(PROJECT_ROOT / "tests" / "stored" / f"format-{format_number}.zip", directory)
    return directory / "workspace"


def write_placeholder_files(directory, *names):
    """Create a small text file for each relative path in `names` under `directory`."""
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(f"content of {name}")
