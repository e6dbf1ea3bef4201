"""Hidden Markov models of gaze: fit one to each viewer, cluster them, and compare them."""

import lazy_loader

# Relative to the parent package, because a few names are composed in a later layer.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    "ensemblegaze",
    submod_attrs={
        "api_hmm": ["cluster", "cocluster", "load", "save"],
        "hmm.comparisons": ["behaviour", "compare_groups", "likelihood_tests", "strategy_names"],
        "hmm.conditions": ["compare_conditions"],
        "hmm.fitting": ["Models", "fit"],
        "hmm.groups": ["HMMGroups"],
        "hmm.maps": ["pixel_test"],
        "hmm.measures": ["divergences", "entropies", "viewer_measures"],
        "hmm.model": ["HMM", "describe"],
        "hmm.prediction": ["predict"],
        "hmm.priors": ["Priors"],
        "hmm.scoring": ["decode", "log_likelihood", "score"],
        "hmm.selection": ["held_out"],
        "hmm.trials": ["subsample"],
        "io.simulate_faces": ["simulate_faces"],
    },
)
