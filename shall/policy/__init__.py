"""Effects and place to findings, each with a level. No I/O."""

from shall.policy.findings import Assessment, Finding
from shall.policy.kinds import Kind, Level, Reach

__all__ = ["Assessment", "Finding", "Kind", "Level", "Reach"]
