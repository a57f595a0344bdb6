import numpy as np
import pytest

import wdro_explorer as wx
from wdro_explorer.studies.datasets import DATASETS


@pytest.mark.parametrize("name", DATASETS)
def test_each_set_poses_a_named_problem_and_only_synthetic_ones_follow_the_seed(name):
    data = wx.load_dataset(name)
    assert data.problem().feature_names == data.feature_names
    assert data.description
    assert np.array_equal(data.X, wx.load_dataset(name, seed=1).X) != DATASETS[name].seeded


def test_penguins_count_their_incomplete_rows():
    penguins = wx.load_dataset("penguins")
    assert penguins.X.shape == (333, 4)
    assert penguins.notes == ("11 of 344 rows have gaps and are left out.",)
    assert set(penguins.groups["island"]) == {"Biscoe", "Dream", "Torgersen"}
