"""Write a synthetic corpus in semlbd's table format, or as SemMedDB's CSV files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from isal import igzip

from ...corpus import sql
from ...corpus.io.atomic_write import create_atomically, create_directory_atomically
from ...corpus.io.prefetch import prefetch_items
from .synthetic_corpus import SyntheticCorpus

# Each seed has its own range of PMIDs and row ids, so that samples can be loaded together.
_ID_RANGE_PER_SEED = 10**10

# No real CUI starts with C9, and no PMID has 11 digits. One concept in 30 is a gene, whose cells contain pipes.
_NUMBERED_ROWS_TEMPLATE = """
    CREATE OR REPLACE MACRO format_cui(id) AS CASE id[-6:]::INTEGER % 60
        WHEN 58 THEN 'C9' || id[-6:] || '|9' || id[-7:] WHEN 59 THEN '9' || id[-7:] || '|8' || id[-7:]
        ELSE 'C9' || id[-6:] END;
    CREATE OR REPLACE MACRO format_name(id, name) AS
        CASE WHEN contains(format_cui(id), '|') THEN name || '|' || id ELSE name END;
    CREATE OR REPLACE VIEW numbered_rows AS
    SELECT *, {id_offset} + split_part(paper, '-', 3)::BIGINT AS pmid,
        {id_offset} + {previous_row_count} + row_number() OVER () AS id
    FROM batch
"""
_ARGUMENT_COLUMNS = ", ".join(
    f"format_cui({side}), format_name({side}, {side}_name), {side}_type, (NOT {side}_generic)::INTEGER"
    for side in ("subject", "object")
)
_QUERY_BY_TABLE = {
    "PREDICATION": f"SELECT id, id, pmid, predicate, {_ARGUMENT_COLUMNS}, NULL, NULL, NULL FROM numbered_rows",
    "CITATIONS": """
        SELECT DISTINCT pmid, '0000-0000',
            coalesce(CASE len(date) WHEN 10 THEN strftime(date::DATE, '%Y %b %-d')
                WHEN 7 THEN strftime((date || '-01')::DATE, '%Y %b') END, date), date, date[:4]
        FROM numbered_rows WHERE date IS NOT NULL ORDER BY pmid""",
    "SENTENCE": """
        SELECT id, pmid, if(section = 'title', 'ti', 'ab'), id - min(id) OVER (PARTITION BY pmid) + 1, 0, sentence,
            len(sentence), if(section IN ('title', 'abstract'), '', upper(section)), ''
        FROM numbered_rows ORDER BY id""",
}


def write_table(path: Path, row_count: int, seed: int) -> None:
    """Write `row_count` rows for `seed` to `path`, as Parquet, CSV or gzipped CSV according to its suffix."""
    tables = SyntheticCorpus(row_count, seed).generate_tables()
    first_table = next(tables)
    writer_class = pq.ParquetWriter if path.suffix == ".parquet" else pyarrow.csv.CSVWriter
    with (
        create_atomically(path) as temporary_path,
        _open_gzip_writer(temporary_path) if path.suffix == ".gz" else temporary_path.open("wb") as file,
        writer_class(file, first_table.schema) as writer,
    ):
        writer.write_table(first_table)
        for table in tables:
            writer.write_table(table)


def write_semmeddb(output_directory: Path, row_count: int, seed: int, *, sentences: bool) -> None:
    r"""Write SemMedDB's tables as NLM does: gzipped CSV with no header, every cell quoted, and \N for NULL.

    Args:
        output_directory: The directory to create.
        row_count: The number of rows in PREDICATION.
        seed: The random seed.
        sentences: Whether to write SENTENCE in addition to PREDICATION and CITATIONS.
    """
    table_names = [name for name in _QUERY_BY_TABLE if sentences or name != "SENTENCE"]
    # SemMedDB has nearly five rows per triple. In a larger sample, more of the separately drawn triples coincide.
    unique_fraction = min(0.225 * max(row_count / 10e6, 1) ** 0.115, 1 / 3)
    write_options = pyarrow.csv.WriteOptions(include_header=False, null_string=r"\N")
    with create_directory_atomically(output_directory) as temporary_directory, ExitStack() as stack:
        files = {
            name: stack.enter_context(_open_gzip_writer(temporary_directory / f"synthetic_{name}.csv.gz"))
            for name in table_names
        }
        corpus = SyntheticCorpus(row_count, seed, unique_fraction)
        for name, table in prefetch_items(_generate_semmeddb_tables(corpus, seed, table_names)):
            buffer = pa.BufferOutputStream()
            pyarrow.csv.write_csv(table, buffer, write_options)
            files[name].write(buffer.getvalue())


def _generate_semmeddb_tables(
    corpus: SyntheticCorpus, seed: int, table_names: list[str]
) -> Iterator[tuple[str, pa.Table]]:
    """Yield each of `table_names` with its rows, as strings, for each batch of `corpus`."""
    id_offset = (1 + seed % 10**8) * _ID_RANGE_PER_SEED
    row_count = 0
    with sql.connect_in_memory() as db:
        for batch in corpus.generate_tables():
            db.register("batch", batch)
            db.execute(_NUMBERED_ROWS_TEMPLATE.format(id_offset=id_offset, previous_row_count=row_count))
            row_count += len(batch)
            for name in table_names:
                yield name, db.sql(f"SELECT COLUMNS(*)::TEXT FROM ({_QUERY_BY_TABLE[name]})").to_arrow_table()


@contextmanager
def _open_gzip_writer(path: Path) -> Iterator[igzip.IGzipFile]:
    """Open `path` with no file name or timestamp in the gzip header, so that the same rows give the same bytes."""
    with path.open("wb") as file, igzip.IGzipFile("", "wb", fileobj=file, mtime=0) as gzip_file:
        yield gzip_file
