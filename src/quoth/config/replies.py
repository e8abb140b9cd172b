"""Settings for the replies to Quoth's own questions."""

from pydantic import Field

from quoth.config.table import SettingsTable


class ReplySettings(SettingsTable):
    locale: str = Field(
        "en", pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}$", description="The language that the model asks in."
    )
    use_model: bool = Field(True, description="If false, the chat model neither judges replies nor words responses.")
    expire_hours: float = Field(24, gt=0, le=8760, description="How long a question of Quoth's waits for its reply.")
