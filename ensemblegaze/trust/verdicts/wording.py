"""A verdict in plain words. The answer comes first, and any doubt about the data second."""

from typing import Any

import numpy as np

from ...cluster.agreement import agreement
from ...features.placing.patterns import MOST_REFERENCES
from ...features.reliability import LEAST_REPLICATES
from ...stats.wording import level_text, p_text
from ...study import ITEM, some_ids
from ...words import counted, listed, plain, plural
from ..faults.artefacts import warning
from ..gaps.null_tables import TAILS
from ..gaps.testing import BELL_LEVEL, LEAST_ITEMS, LEVEL, MOST_ITEMS
from .findings import PLAIN_TO_SEE, Finding
from .traits import traits

# What each view compares: of viewers, and of stimuli.
VIEWS = {
    "how": ("how their eyes move", "how the eyes move over them"),
    "where": ("where they look", ""),
    "trials": (
        "the places and order of their fixations",
        "the places and order of fixations on them",
    ),
    "patterns": ("how their eyes move on each stimulus", "how each viewer's eyes move over them"),
    "own features": ("the features that were supplied",) * 2,
}
NOTABLE = 0.5  # a correlation, or a group's mean in SDs, from which a measure is worth naming
USABLE = 0.54  # between halves: the whole then has the reliability of 0.7 that scales aim for
STEADY = 0.8  # of the halves must keep an item in its group


def paragraph(verdict: Any) -> str:
    return " ".join(statements(verdict))


def statements(verdict: Any) -> list[str]:
    if verdict.kind == "too_little_data":
        return [_too_little(verdict), *verdict.caveats]
    lead, *others = verdict.findings
    facts = verdict.evidence
    subject = "The groups" if verdict.kind == "groups" else "The scores"
    doubts = [warning(subject, facts["artefacts"])]
    if facts.get("given_artefacts"):
        doubts.insert(0, warning("The groups that were judged", facts["given_artefacts"]))
    if verdict.kind == "noise":
        answer, *rest = _noise(verdict)
    else:
        answer, *rest = (_groups if verdict.kind == "groups" else _no_groups)(verdict, lead)
    sentences = [answer, *doubts, *rest]
    if verdict.kind != "noise":
        sentences += [_other_view(verdict, lead, other) for other in others]
    if "given_k" in facts:
        sentences.append(_given(verdict))
    sentences += [_second_step(group, nested) for group, nested in verdict.nested.items()]
    return list(filter(None, [*sentences, *_limits(verdict, lead), *verdict.caveats]))


def steps(verdict: Any) -> list[str]:
    """How the verdict was reached. Each sentence stands alone, so verdicts can share some."""
    axis, settings = verdict.axis, verdict.settings
    if verdict.kind == "too_little_data":
        return [f"There was too little data to test whether the {axis} form groups."]
    names = [finding.view.name for finding in verdict.findings]
    aspects = " and by ".join(aspect(verdict, name) for name in sorted(names))
    subject, claim = f"the {axis}", "formed groups"
    if "given_k" in verdict.evidence:
        groups = counted(verdict.evidence["given_k"], "group")
        subject, claim = f"the {groups} of {axis} from {settings['judged']}", "held"
    doubled = ", and each p was doubled for the two views (Bonferroni)" * (len(names) > 1)
    sentences = [
        f"To test whether {subject} {claim} ({settings['recipe'].name} recipe, seed "
        f"{settings['seed']}), the {axis} were placed, without labels, by {aspects}{doubled}.",
        WHERE if "where" in names else "",
        f"Whether the differences between {axis} repeat was tested {_repeat_test(verdict)}.",
        GAP_TEST,
        *_limits(verdict, verdict.findings[0]),
        f"The verdict on {subject} was: {verdict.kind}.",
    ]
    return list(filter(None, sentences))


GAP_TEST = (
    "Where differences repeated, the best mixture of two or more normal distributions was compared "
    "with the best that the same search finds in simulated bell-shaped and flat samples of that "
    f"size. Groups needed p ≤ {level_text(LEVEL)} against both. A continuum needed "
    f"p > {level_text(BELL_LEVEL)} against the bell-shaped samples, and enough data to show two "
    f"equal groups {PLAIN_TO_SEE} standard deviations apart."
)
WHERE = (
    "Where viewers look was compared by the products of their smoothed, square-rooted fixation "
    "maps, less each stimulus's mean map, averaged over the stimuli that both saw."
)


def _repeat_test(verdict: Any) -> str:
    if verdict.settings["split"]:
        return f"between {_halves(verdict)}"
    times = f"{verdict.evidence['splits']} times"
    if verdict.findings[0].view.repeat_p is None:
        return f"between {_halves(verdict)}, drawn {times} and each analysed afresh"
    return (
        f"against random flips of each replicate's sign, and {_halves(verdict)}, drawn {times} "
        "and each analysed afresh, gave the intervals and the stability"
    )


def _too_little(verdict: Any) -> str:
    facts, axis = verdict.evidence, verdict.axis
    replicates = plural(facts["replicate"])
    if facts["items"] >= LEAST_ITEMS and facts["replicates"] >= LEAST_REPLICATES:
        return f"Too little data: too few {axis} share enough {replicates} to be compared."
    return (
        f"Too little data: a verdict on {axis} needs at least {LEAST_ITEMS} of them, each with at "
        f"least {LEAST_REPLICATES} {replicates}. {verdict.study.title} has {facts['items']:,}, "
        f"typically with {facts['replicates']:g} each."
    )


def _noise(verdict: Any) -> list[str]:
    aspects = " or in ".join(
        f"{aspect(verdict, finding.view.name)} ({p_text(finding.repeat_p)})"
        for finding in verdict.findings
    )
    between = f" between {_halves(verdict)}" if verdict.settings["split"] else ""
    return [
        f"Noise: there is no sign that {_who(verdict)} differ reliably{between} in {aspects}.",
        "Neither groups nor scores should be interpreted.",
    ]


def _groups(verdict: Any, lead: Finding) -> list[str]:
    assert lead.labels is not None
    axis, sizes = verdict.axis, lead.labels.value_counts().sort_index()
    sentences = [
        f"Groups: {_who(verdict)} fall into {verdict.k} separate groups, of "
        f"{listed([f'{size:,}' for size in sizes])}, in {aspect(verdict, lead.view.name)} "
        f"({_gap_p(verdict, lead)})."
    ]
    means = verdict.features
    if len(means) == 2:  # each is the other's opposite
        comparisons = {"Compared with group 0, group 1": (means.iloc[1] - means.iloc[0]) / 2}
    else:
        comparisons = {f"Group {group}": row for group, row in means.iterrows()}
    for subject, values in comparisons.items():
        if words := traits(values, NOTABLE, lead.view.name == "own features"):
            sentences.append(f"{subject} has {words}.")
    if lead.view.name == "where" and len(sentences) == 1:
        sentences.append("They favour different places on each stimulus, as difference maps show.")
    steady = (verdict.confidence.dropna() >= STEADY).mean()
    how_often = "both times" if verdict.settings["split"] else "at least four times in five"
    if np.isfinite(steady):
        sentences.append(
            f"Grouped again in {_halves(verdict)}, {steady:.0%} of the {axis} stay in their group "
            f"{how_often}."
        )
    return sentences


def _no_groups(verdict: Any, lead: Finding) -> list[str]:
    differ = f"{_who(verdict)} {_differ(lead)} in {aspect(verdict, lead.view.name)}"
    if lead.is_faint:
        return [
            f"Unclear: {differ} ({p_text(lead.repeat_p)}), but their scores hardly repeat.",
            f"A score agrees at r = {lead.score_r:z.2f} between {_halves(verdict)}, and no gap was "
            f"found ({_gap_p(verdict, lead)}), so neither groups nor scores should be interpreted.",
        ]
    if verdict.kind == "continuum":
        sentences = [
            f"A continuum: {differ}, by degrees, with no sign of separate groups "
            f"({_gap_p(verdict, lead)}).",
            f"This sample would probably have shown two equal groups {_reach(lead)}; closer "
            "groups may exist.",
        ]
    elif lead.one_bell:
        sentences = [
            f"Unclear: {differ}, but the data are too few to tell groups from a continuum.",
            f"No gap was found ({_gap_p(verdict, lead)}), but this sample would probably have "
            f"missed two equal groups {PLAIN_TO_SEE} standard deviations apart.",
            _would_settle(verdict, lead),
        ]
    else:
        assert lead.gaps is not None
        do = "do" if lead.gaps.bell_p <= LEVEL else "may"
        sentences = [
            f"Unclear: {differ}, and may form either groups or an evenly spread continuum.",
            f"They {do} not form one bell-shaped cluster ({_gap_p(verdict, lead, bell=True)}), but "
            f"no gap between them is beyond chance ({_gap_p(verdict, lead)}).",
            _would_settle(verdict, lead),
        ]
    words = traits(verdict.meaning, NOTABLE, lead.view.name == "own features")
    return [
        *sentences,
        _advice(verdict),
        words and f"A high score means {words}.",
    ]


def _differ(finding: Finding) -> str:
    """A difference can be beyond chance, and still too faint to give each item a steady score."""
    return "differ reliably" if finding.score_r >= USABLE else "differ beyond chance"


def _advice(verdict: Any) -> str:
    r, item = min(verdict.evidence["score_r"], 0.99), ITEM[verdict.axis]
    agrees = f"it agrees at r {'≥' if r == 0.99 else '='} {r:.2f} between {_halves(verdict)}"
    if r < USABLE:
        return f"Each {item}'s score is imprecise: {agrees}."
    if verdict.artefacts:
        return f"Each {item}'s score repeats, as a stable fault would too: {agrees}."
    return f"Use each {item}'s score instead of a group: {agrees}."


def _would_settle(verdict: Any, lead: Finding) -> str:
    facts, ways = verdict.evidence, []
    if lead.items_needed:
        ways.append(f"about {lead.items_needed:,} {verdict.axis}")
    if lead.replicates_factor and not facts["in_parts"]:
        count = round(lead.replicates_factor * facts["replicates"])
        ways.append(f"about {count:,} {plural(facts['replicate'])} for each {ITEM[verdict.axis]}")
    if ways:
        return (
            f"A study with {', or with '.join(ways)}{',' * (len(ways) > 1)} would probably settle "
            "it."
        )
    if lead.one_bell:
        return (
            f"It would take many more {verdict.axis} and {plural(facts['replicate'])} to settle it."
        )
    return f"Any groups overlap so much that even many more {verdict.axis} might show no gap."


def _other_view(verdict: Any, lead: Finding, other: Finding) -> str:
    start = f"In {aspect(verdict, other.view.name)},"
    if other.kind == "noise":
        return f"{start} there is no sign of reliable differences ({p_text(other.repeat_p)})."
    if other.labels is not None:
        same = agreement(other.labels, lead.labels)["ari"]
        text = (
            f"{start} they fall into {other.labels.nunique()} separate groups "
            f"({_gap_p(verdict, other)}), "
            f"which agree with these at an adjusted Rand index of {same:z.2f}."
        )
        return " ".join(filter(None, [text, warning("Those groups", other.artefacts)]))
    if other.kind == "continuum":
        return f"{start} they differ by degrees, with no sign of groups ({_gap_p(verdict, other)})."
    return (
        f"{start} they {_differ(other)}, but it is unclear whether in groups "
        f"({_gap_p(verdict, other)})."
    )


def _given(verdict: Any) -> str:
    facts = verdict.evidence
    match = (
        "match" if facts["given_k"] == verdict.k else "differ in number from, but largely match,"
    )
    standing = {
        "noise": "may only follow the sets" if facts["in_sets"] else "should not be interpreted",
        "continuum": "are slices of this continuum",
        "unclear": "are neither confirmed nor ruled out",
        "groups": f"{match if verdict.holds else 'do not match'} these "
        f"(adjusted Rand index {facts.get('match_ari', 0):z.2f})",
    }[verdict.kind]
    text = f"The {facts['given_k']} groups that were judged {standing}"
    if np.isnan(facts["given_ari"]):
        return f"{text}."
    return (
        f"{text}; made afresh in two halves, they agree at an adjusted Rand index of "
        f"{facts['given_ari']:z.2f}."
    )


def _second_step(group: int, nested: Any) -> str:
    if nested.kind == "too_little_data":
        return f"Within group {group}, the {nested.axis} have too little data to be judged."
    found = {
        "groups": f"form {nested.k} separate groups, which the second step's groups "
        + ("match" if nested.holds else "do not match"),
        "continuum": "differ by degrees, with no sign of the second step's groups",
        "unclear": f"{_differ(nested.findings[0])}, but it is unclear whether in groups",
        "noise": "show no sign of reliable differences",
    }[nested.kind]
    return f"Within group {group}, the {nested.axis} {found}."


def _limits(verdict: Any, lead: Finding) -> list[str]:
    """What was cut, sampled or passed over."""
    facts, axis, sentences = verdict.evidence, verdict.axis, []
    if facts["in_parts"]:
        sentences.append(
            f"Each viewer's recording was cut into {facts['replicates']:g} consecutive parts that "
            "served as replicates, so the number of fixations was not used, and whether the "
            "differences hold in new trials is unknown."
        )
    if lead.outliers:
        sentences.append(f"Outliers, left out of the test for gaps: {some_ids(lead.outliers, 5)}.")
    if lead.gaps and facts["items"] - len(lead.outliers) > MOST_ITEMS:
        sentences.append(f"The test for gaps used a random {MOST_ITEMS:,} of the {axis}.")
    by_patterns = {finding.view.name for finding in verdict.findings} & {"where", "patterns"}
    if by_patterns and facts["items"] > MOST_REFERENCES:
        compared = aspect(verdict, by_patterns.pop())
        sentences.append(
            f"In {compared}, all were compared with a random {MOST_REFERENCES} of them."
        )
    return sentences


def _who(verdict: Any) -> str:
    who = f"the {verdict.evidence['items']:,} {verdict.axis} of {verdict.study.title}"
    who += " that were analysed" * bool(verdict.set_aside)
    return who + ", within each of their sets," * verdict.evidence["in_sets"]


def aspect(verdict: Any, view: str) -> str:
    return VIEWS[view][verdict.axis == "stimuli"]


def _halves(verdict: Any) -> str:
    facts = verdict.evidence
    if column := verdict.settings["split"]:
        return "the trials with {} {} and those with {}".format(plain(column), *facts["halves"])
    return f"random halves of the {'parts' if facts['in_parts'] else plural(facts['replicate'])}"


def _reach(finding: Finding) -> str:
    return f"{np.ceil(finding.detectable * 10) / 10:g} or more standard deviations apart"


def _gap_p(verdict: Any, finding: Finding, bell: bool = False) -> str:
    assert finding.gaps is not None
    p = finding.gaps.bell_p if bell else finding.gaps.p
    return "test for gaps, " * (not bell) + p_text(p, least=TAILS[-1] * len(verdict.findings))
