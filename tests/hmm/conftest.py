import json

import numpy as np
import pytest

import ensemblegaze as eg


@pytest.fixture(scope="session")
def toolbox(shared):
    """Reads a file of numbers from the authors' MATLAB toolbox."""
    return lambda name: json.loads((shared / "reference" / "hmm" / f"{name}.json").read_text())


@pytest.fixture(scope="session")
def study():
    return eg.hmm.simulate_faces(16, 24, effect=0.2)


@pytest.fixture(scope="session")
def models(study):
    return eg.hmm.fit(study, restarts=8)


@pytest.fixture(scope="session")
def groups(models):
    return eg.hmm.cluster(models, 2, 3, restarts=8)


@pytest.fixture(scope="session")
def draw():
    """Makes a random HMM."""

    def draw(rng, states=3, features=("x", "y"), spread=20):
        roots = rng.normal(0, 6, (states, len(features), len(features) + 3))
        chain = rng.dirichlet([2] * states, states + 1)
        means = rng.normal(100, spread, roots.shape[:2])
        return eg.hmm.HMM.build(means, roots @ roots.mT, chain[0], chain[1:], features)

    return draw


@pytest.fixture(scope="session")
def sample():
    def sample(model, count, length, rng):
        """Plain Monte Carlo: trials × length × features, and their states."""
        states = [rng.choice(model.states, count, p=model.startprob)]
        for _ in range(length - 1):
            states.append(rng.multinomial(1, model.transmat[states[-1]]).argmax(axis=1))
        pairs = zip(model.means, model.covariances, strict=True)
        points = np.array([rng.multivariate_normal(*pair, (count, length)) for pair in pairs])
        return points[np.transpose(states), *np.indices((count, length))], np.transpose(states)

    return sample
