"""The `[snapshot]` table."""

from pydantic import Field, PositiveInt

from shall.config.section import Section


class SnapshotSettings(Section):
    enabled: bool = True
    trust: bool = False
    keep: PositiveInt = 50
    quiet_seconds: float = Field(default=15, gt=0, allow_inf_nan=False)
    file_threshold: PositiveInt = 50
    budget_mb: PositiveInt = 1024
    # For all projects together. Unset, it is 4096 or `budget_mb`, whichever is more.
    total_mb: PositiveInt | None = None
    pin_days: PositiveInt = 7
    max_file_mb: PositiveInt = 50
