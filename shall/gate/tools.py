"""The calls of every tool but the shell. They meet the same policy, but what passes is left to the agent."""

from dataclasses import replace

from shall.analysis.actions import analyse
from shall.analysis.scene import Scene
from shall.analysis.tools import name_of
from shall.core.calls import Call, Files, Mcp, Verdict, Web
from shall.core.redaction import HIDDEN
from shall.gate.secrets import KnownSecrets
from shall.policy import Assessment, Finding
from shall.policy.assess import Policy
from shall.policy.assess import assess as assess_steps
from shall.policy.kinds import Kind

# These say only that the rules cannot tell, which of code that they read in part is always so.
_CANNOT_TELL = frozenset(
    (
        Kind.CODE_UNKNOWN,
        Kind.CODE_UNSEEN,
        Kind.FILE_WRITE_UNKNOWN,
        Kind.PROGRAM_UNKNOWN,
        Kind.PROGRAM_UNKNOWN_USE,
        Kind.SHELL_INTERACTIVE,
        Kind.SHELL_UNPARSED,
        Kind.SHELL_UNRESOLVED,
    )
)
_LEFT_TO_THE_AGENT = "The agent's own rules decide."


def assess(call: Call, scene: Scene, policy: Policy) -> Assessment:
    secrets = KnownSecrets(call.env, policy.place, scene.cwd)
    analysis = analyse(call.action, scene, secrets.mask)
    assessment = assess_steps(analysis.steps, policy, edits_are_free=analysis.edits)
    findings = tuple(
        finding
        for finding in assessment.findings
        if finding.by_user or finding.floor or not (analysis.in_part and finding.kind in _CANNOT_TELL)
    )
    assessment = replace(assessment, findings=findings, partial=True, downloads=analysis.downloads)
    if isinstance(call.action, Files):
        return assessment
    shown, for_model = (secrets.mask(text, HIDDEN) for text in (call.action.text, analysis.for_model))
    return replace(assessment, shown=shown, for_model=for_model)


def answer(call: Call, assessment: Assessment, verdict: Verdict) -> Verdict:
    """An allow skips the agent's own prompt, so it needs the user's word on this very tool."""
    verdict = replace(verdict, command=assessment.shown or verdict.command)
    if not assessment.partial or verdict.decision != "allow":
        return verdict
    if _has_users_word(call, assessment, verdict):
        return replace(verdict, silent=False)
    if verdict.by == "agent":
        return replace(verdict, silent=True)
    reason = verdict.reason if assessment.stops else "The rules have no objection."
    return replace(verdict, silent=True, vouched=False, reason=f"{reason} {_LEFT_TO_THE_AGENT}")


def is_logged(call: Call, assessment: Assessment) -> bool:
    """Whether a call that got no answer is. Reads and edits would drown all else."""
    return bool(assessment.stops) or not isinstance(call.action, Files | Web)


def _has_users_word(call: Call, assessment: Assessment, verdict: Verdict) -> bool:
    if isinstance(call.action, Files):
        return verdict.by == "precedent"
    if not isinstance(call.action, Mcp):
        return False
    name = name_of(call.action)

    def names_the_tool(finding: Finding) -> bool:
        return (finding.signature or "").partition(" ")[0] == name

    if verdict.by == "precedent":
        return all(map(names_the_tool, assessment.stops))
    return not assessment.stops and all(finding.by_user for finding in assessment.findings)
