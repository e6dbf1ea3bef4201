"""Notebooks: running them, and turning them into reports, a site and workshop copies."""

import lazy_loader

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
