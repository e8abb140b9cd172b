"""Settings for answers from live data. The APIs themselves are the [[apis]]."""

from pydantic import Field

from quoth.config.writing import JudgeSettings


class LiveSettings(JudgeSettings):
    self_review: bool = Field(True, description="The model edits its draft before the checks.")
    faithfulness: bool = Field(True, description="The model judges each claim against the data.")
    responsiveness: bool = Field(True, description="The model adds a caveat if part of the question is left open.")
    presentation: bool = Field(True, description="The model scores how the answer reads.")
    use_model: bool = Field(
        True, description="If false, API data never reaches the chat model, and is shown as tables."
    )
    judge_details: bool = Field(False, description="The model grades the details of an operation that it reworded.")
    rounds: int = Field(6, ge=1, le=20, description="The rounds of tool calls for a question, or a part of a briefing.")
    rows: int = Field(20, ge=1, le=500, description="The rows of a table that are shown.")
