"""Settings and helpers for the tests of the classifier."""

import pandas as pd
import pytest

from semlbd.api import Settings, Workspace
from semlbd.classifier import data_scope
from semlbd.classifier.features.extractor import StatementFeatureExtractor
from semlbd.corpus.tables import open_corpus
from support.corpus import Corpus

STATEMENT_KEY = ["paper", "subject", "predicate", "object"]

FAST_SETTINGS = {"best": Settings(), "features": Settings(epochs=5), "bert": Settings(layers=1)}

for_each_model = pytest.mark.parametrize("model", list(FAST_SETTINGS))


def create_classifier(path, *files):
    """Load `files` into a new corpus at `path`, and return its classifier."""
    return Workspace(Corpus(path).load(*files).directory.path).classifier


def read_scores(workspace):
    """Return the stored importance of each statement in `workspace`, indexed by STATEMENT_KEY."""
    rows = Corpus(workspace.path).run_sql(
        "SELECT paper, subject, predicate, object, importance FROM statements ORDER BY ALL"
    )
    return pd.DataFrame(rows, columns=[*STATEMENT_KEY, "importance"]).set_index(STATEMENT_KEY)["importance"]


def extract_features(corpus, source="abstract", scope=None):
    """Return the features of the statements in `corpus`, for the label `source`, with frequencies from `scope`."""
    with open_corpus(corpus.directory, corpus.directory.read_manifest()) as db:
        data_scope.create_scope_tables(db, scope or data_scope.DataScope())
        extractor = StatementFeatureExtractor(db)
        rows = extractor.extract_features("statements", "best", source, data_scope.count_frequencies(db))
    return rows.to_pandas().set_index(STATEMENT_KEY)
