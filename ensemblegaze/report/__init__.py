"""Notebooks: running them, and turning them into reports, a site and workshop copies."""

import gc

import lazy_loader

# At its default of a few hundred new objects, Python spends an eighth of a notebook's time looking
# for garbage among the libraries. This runs before they are imported.
gc.set_threshold(100_000, 5)

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "findings.hmm_summary": ["share_a_layout", "summarise_hmms"],
        "findings.study_findings": ["Findings"],
        "notebook.exercises": ["check"],
        "notebook.marking": ["mark"],
        "notebook.parameters": ["column_names"],
        "notebook.run": ["Run", "start"],
    },
)
