"""A trained model and its serialization, which uses JSON, Parquet and safetensors, and never pickle."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy.special import expit

from ..corpus.errors import ClassifierError
from ..corpus.messages import Operation
from .calibration import round_to_percent
from .data_scope import Frequencies
from .model_store import ModelStore
from .models.base import FloatArray, Predictor, import_predictor_class
from .results import Card
from .transfer import generalize_rows

# The files of `frequencies.concepts`, `frequencies.papers` and `training_papers`.
_TABLE_FILE_NAMES = ("frequencies.parquet", "counted.parquet", "seen.parquet")


@dataclass(frozen=True)
class TrainedModel:
    """A predictor with the data that is needed to apply and test it.

    Attributes:
        card: The model's provenance.
        predictor: The fitted model.
        frequencies: The concept frequencies at training time, from which features are computed.
        training_papers: The column `paper`, with the papers whose labels were used in training. Tests exclude them.
    """

    card: Card
    predictor: Predictor
    frequencies: Frequencies
    training_papers: pa.Table

    @property
    def threshold(self) -> int:
        """The decision threshold, in percent."""
        return round(100 * self.card.threshold)

    @property
    def has_repeat_cap(self) -> bool:
        """Whether the score of a triple that an earlier paper states is capped below the threshold."""
        return self.card.model == "best"

    def build_inputs(self, rows: pa.Table) -> pd.DataFrame:
        """Encode the extracted features in `rows` as the predictor's inputs."""
        return self.predictor.build_inputs(generalize_rows(rows) if self.card.labels_from else rows)

    def predict_probabilities(self, rows: pa.Table) -> FloatArray:
        """Return the probability of the label important for each of `rows`, which hold extracted features."""
        return expit(self.predictor.predict_logits(self.build_inputs(rows).to_numpy()))

    def compute_scores(self, rows: pa.Table, probabilities: FloatArray) -> NDArray[np.int8]:
        """Return the importance of each of `rows` in integer percent, from its predicted `probabilities`.

        An abstract repeats an old finding as often as a new one, so no model can learn from the labels that a
        frequently repeated triple is background. `best` therefore caps the score of such a triple below its threshold.
        """
        scores = round_to_percent(probabilities)
        if not self.has_repeat_cap:
            return scores
        max_scores = np.where(rows["is_repeat"], self.threshold - 1, 100)
        return np.minimum(scores, max_scores, dtype=np.int8)

    def save(self, store: ModelStore) -> None:
        """Write the model to `store`, under the name in its card."""
        with store.create_model_directory(self.card.name, asdict(self.card)) as directory:
            self.predictor.save(directory)
            for file_name, table in zip(_TABLE_FILE_NAMES, [*self.frequencies, self.training_papers], strict=True):
                pq.write_table(table, directory / file_name)

    @classmethod
    def load_latest(cls, store: ModelStore) -> Self:
        """Read the most recently trained model in `store`.

        Raises:
            ClassifierError: There is no model, it is damaged, or its libraries are not installed.
        """
        name = store.find_latest_name()
        if not name:
            raise ClassifierError("No model has been trained. Run {train}.", train=Operation("classifier.train"))
        directory, card_fields = store.open_model(name)
        card = Card(**card_fields)
        concepts, counted_papers, training_papers = (
            pq.ParquetFile(directory / file_name).read() for file_name in _TABLE_FILE_NAMES
        )
        predictor = import_predictor_class(card.model).load(directory)
        return cls(card, predictor, Frequencies(concepts, counted_papers), training_papers)
