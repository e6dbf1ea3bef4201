"""Variational HMM fits against hmmlearn's: the same start, priors and steps, and equal bounds."""

import numpy as np
from hmmlearn.vhmm import VariationalGaussianHMM

import ensemblegaze as eg
from ensemblegaze.io.datasets.catalogue import locate

from .harness import Case


def hmmlearn_history(posterior, priors, trials, steps):
    """hmmlearn's bound at each step from a posterior, with the constant that it leaves out."""
    states, size = posterior.means.shape
    model = VariationalGaussianHMM(
        states, n_iter=steps, tol=-np.inf, init_params="", implementation="scaling"
    )
    pairs = {
        "startprob": (priors.start, posterior.chain[0]),
        "transmat": (priors.transition, posterior.chain[1:]),
        "means": (priors.mean, posterior.means),
        "beta": (priors.beta, posterior.beta),
        "dof": (priors.dof, posterior.dof),
        "scale": (priors.scatter, posterior.scatter),
    }
    for name, (prior, start) in pairs.items():
        setattr(model, f"{name}_prior_", np.full(start.shape, prior, float))
        setattr(model, f"{name}_posterior_", start.copy())
    model.n_features = size
    model.covars_ = posterior.scatter / posterior.dof[:, None, None]
    model._init = lambda *_: None  # it would run k-means, and ignore the result
    model.fit(trials.points, trials.lengths)
    return np.array(model.monitor_.history) - trials.points.size / 2 * np.log(2 * np.pi)


def fitting(work, study, states, steps, target, peer_viewers=1):
    def ours(steps=steps):
        return eg.hmm.fit(study, states=states, restarts=1, tolerance=0, max_steps=steps)

    first = ours(1)
    trials = first.trials()
    viewers = [name for name, model in first.items() if model.states == states][:peer_viewers]
    own = {name: trials.take((trials.table["viewer"] == name).to_numpy()) for name in viewers}

    def peer():
        return {v: hmmlearn_history(first[v].posterior, first.priors, own[v], steps) for v in own}

    def check(models, histories):
        for name, history in histories.items():
            np.testing.assert_allclose(models[name].history, history, rtol=1e-8)

    share = sum(len(part.lengths) for part in own.values()) / len(trials.lengths)
    work = f"HMM fitting, {work}, {states} states, {steps} steps"
    return Case(work, "hmmlearn, `scaling`", ours, peer, check, target, share)


def cases():
    faces = eg.load("faces" if locate("faces") else "demo_faces")
    yield fitting(f"{faces.title}, 32 viewers", faces, 3, 50, 200, peer_viewers=8)
    scenes = eg.load("mit1003") if locate("mit1003") else eg.simulate(2, 1000)
    one = scenes.select(scenes.fixations["viewer"] == scenes.viewers[0])
    yield fitting(f"one viewer of {scenes.title}", one, 5, 25, 30)
    table = scenes.fixations.head(8000)[["x", "y"]].assign(viewer="1", trial=np.arange(8000) // 200)
    yield fitting("40 scanpaths of 200 fixations", eg.load(table), 5, 100, 50)
