"""The few sentences that open a report."""

import pandas as pd
from scipy.stats import chi2_contingency

from ...comparisons.comparison import Comparison
from ...comparisons.wording import findings
from ...io.advice import named, option
from ...study import ITEM, Study, describe_counts, some_ids
from ...trust.faults.audit import Audit
from ...trust.verdicts.verdict_result import Verdict
from ...trust.verdicts.wording import statements
from ...words import listed, plain
from .columns import attributes, comparable

MOST_LEVELS = 6  # of a column that one sentence can go through
MATCHING = 0.8  # of the items are in their level's usual group
BY_CHANCE = 0.001  # strict, because every column is tried
NOTABLE = 0.05  # of the fixations or trials: every recording has a few odd ones
# A single case of these can change a result.
ALWAYS = ("Viewers", "Ids", "Stimulus shifts", "Stimuli of unknown size")
# These describe the design, or the count of what was left out covers them.
NEVER = ("Missing", "Notes", "Near-constant", "Short fixations")


def what_to_compare(study: Study) -> str:
    if names := comparable(study):
        return (
            f"None were compared. To compare, name one or two of these columns, as with "
            f"{option('by', names[0])}: {some_ids(names, 20)}."
        )
    return (
        "None were compared, and no column holds any. Add a table about the viewers or stimuli "
        f"with the option {named('attributes')}, and name its column with {named('by')}."
    )


def by_term(result: Comparison) -> str:
    """A comparison's findings, with a line for each term. Its first sentence gives the test."""
    tests = [f"over {result.plan.tested_over(term)})" for term in result.plan.terms]
    return "".join(
        ("\n" if any(test in sentence for test in tests) else " ") + sentence
        for sentence in findings(result)
    ).strip()


def has_telling_scores(verdict: Verdict) -> bool:
    """Scores that the verdict says not to interpret get no figure."""
    return verdict.scores is not None and not verdict.findings[0].is_faint


def answer_and_rest(verdict: Verdict) -> tuple[str, str]:
    """A verdict's answer, with any doubt or sampling, and the remainder of its paragraph."""
    answer, *rest = statements(verdict)
    doubt = rest.pop(0) if verdict.artefacts else ""
    sampling = [sentence for sentence in rest if " a random " in sentence]
    first = [answer, _known_match(verdict), doubt, *sampling]
    return " ".join(filter(None, first)), " ".join(part for part in rest if part not in first)


def data_doubts(audit: Audit, excluded: dict[str, int]) -> list[str]:
    """What was left out, and those of the audit's findings that could change a result."""
    said, total = [], len(audit.study.fixations)
    if left_out := sum(excluded.values()):
        share = f"{left_out / total:.0%}; " * (left_out >= NOTABLE * total)
        reasons = describe_counts(excluded) if len(excluded) > 1 else next(iter(excluded))
        said.append(
            f"The analyses leave out {left_out:,} of {total:,} fixations ({share}{reasons})."
        )
    found = [
        f"{check[0].lower()}{check[1:]} ({count:,} of {of:,})"
        for check, count, of, _ in audit.findings.itertuples()
        if count
        and not check.startswith(NEVER)
        and (check.startswith(ALWAYS) or count >= NOTABLE * of)
    ]
    return [*said, f"The audit found {listed(found)}."] if found else said


def _known_match(verdict: Verdict) -> str:
    """Separate groups are often ones that the researcher knows already."""
    if verdict.kind != "groups" or verdict.labels is None:
        return ""
    matches = []
    for name, values in attributes(verdict.study, ITEM[verdict.axis]).items():
        if 1 < values.nunique() <= MOST_LEVELS:
            counts = pd.crosstab(values, verdict.labels)
            share = counts.max(axis=1).sum() / counts.sum(axis=None)
            apart = counts.idxmax(axis=1).nunique() > 1
            if apart and share >= MATCHING and chi2_contingency(counts).pvalue <= BY_CHANCE:
                matches.append((share, name, counts))
    if not matches:
        return ""
    _, name, counts = max(matches, key=lambda match: match[0])
    levels = [
        f"{plain(level)}: {row.max():,} of {row.sum():,} in group {row.idxmax()}"
        for level, row in counts.iterrows()
    ]
    return f"They follow {plain(name)} ({'; '.join(levels)})."
