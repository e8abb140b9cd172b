"""Settings for written answers and their cache."""

from pathlib import Path

from pydantic import Field

from quoth.config.table import SettingsTable


class JudgeSettings(SettingsTable):
    """The optional passes. Each that is on costs one more model call a draft."""

    self_review: bool = Field(False, description="The model edits its draft before the checks.")
    faithfulness: bool = Field(False, description="The model judges each claim against the evidence.")
    responsiveness: bool = Field(False, description="The model adds a caveat if part of the question is left open.")
    presentation: bool = Field(False, description="The model scores how the answer reads.")


class WritingSettings(JudgeSettings):
    faithfulness: bool = Field(True, description="A model judges each claim that isn't close to the docs' words.")
    passage_tokens: int = Field(2000, ge=100, description="The passages in the first prompt, by estimate.")
    history_tokens: int = Field(500, ge=0, description="The conversation in the prompt, by estimate.")
    searches: int = Field(2, ge=0, le=2, description="The rounds in which the model may search again.")
    check_seconds: float = Field(
        15, gt=0, allow_inf_nan=False, description="How long a draft's checks may take before it is withdrawn."
    )
    checks: list[str] = Field([], description="The checks of other packages that every draft must pass too.")
    decline_first: bool | None = Field(
        None, description="Decline a weak match without asking the model. Unset, only once calibrated."
    )
    word_declines: bool = Field(False, description="The model words such a decline, from page titles alone.")
    prompts_dir: Path | None = Field(None, description="A folder of NAME.txt files that replace Quoth's prompts.")
    show_prompts: bool = Field(True, description="Readers may see the prompts and tool descriptions.")


class CacheSettings(SettingsTable):
    seconds: float = Field(86_400, ge=0, allow_inf_nan=False, description="How long an answer is reused; 0 for never.")
    ask_model: bool = Field(False, description="The model may match rewordings whose values already agree.")
