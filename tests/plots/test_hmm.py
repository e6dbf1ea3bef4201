import numpy as np
import pytest

import ensemblegaze as eg


@pytest.fixture(scope="module")
def study():
    return eg.hmm.simulate_faces(6, 16)


def test_an_ellipse_lies_two_deviations_from_its_centre(study):
    covariance = np.array([[400, -150], [-150, 100]])
    (ellipse,) = eg.plots.hmm.regions(eg.hmm.HMM.build([[150, 200]], covariance), study).patches
    offsets = ellipse.get_patch_transform().transform([[1, 0], [0, 1], [0.6, 0.8]]) - [150, 200]
    np.testing.assert_allclose((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1), 4)


def test_a_model_figure_has_its_chain_and_durations(study):
    model = eg.hmm.fit(study, None, 2, 2, features=["duration_ms", "x", "y"])["all"]
    regions, chain, durations = eg.plots.hmm.models({"$a$": model}, study).axes
    np.testing.assert_allclose([patch.center for patch in regions.patches], model.means[:, 1:])
    assert [text.get_text() for text in chain.texts] == [f"{p:.2f}" for p in model.chain.ravel()]
    ms, density = durations.lines[0].get_data()
    assert ms[density.argmax()] == pytest.approx(model.means[0, 0], abs=3)
    with pytest.raises(eg.GazeError, match="Choose 1 to 12"):
        eg.plots.hmm.models(dict.fromkeys(range(13), model), study)


def test_first_fixations_on_many_stimuli_are_pooled_on_a_blank_frame(demo):
    figure, table = eg.plots.hmm.by_fixation(demo)
    assert table.loc["Fixation 1", "percent"].idxmax() == pytest.approx((240, 320), abs=10)
    assert len(figure.axes[0].images) == 1


def test_results_are_drawn_as_they_are(study):
    test = eg.hmm.pixel_test(study, "correct", permutations=39)
    image = eg.plots.hmm.difference(test, study).images[-1]
    np.testing.assert_allclose(image.get_array().ravel(), test["difference"])
    result = eg.hmm.predict(study, restarts=1, folds=2, permutations=1)
    assert eg.plots.hmm.prediction(result).lines[0].get_xdata()[2] == pytest.approx(result.accuracy)
    groups = eg.hmm.cluster(eg.hmm.fit(study, restarts=2), 2, 2, restarts=2)
    assert (
        sum(bar.get_height() for bar in eg.plots.hmm.scale(eg.hmm.score(groups.models)).patches)
        == 6
    )
    assert eg.plots.hmm.convergence(groups.history).lines[0].get_ydata()[-1] == groups.objective
