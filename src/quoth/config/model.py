"""The chat model's settings. They are flat: `model_url` in quoth.toml is QUOTH_MODEL_URL."""

import json
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, SecretStr, field_validator

PROVIDERS = ("openai", "anthropic", "ollama")
_OWN_FIELDS = ("model", "messages", "system", "stream", "tools", "format", "response_format")
_REPLY_LIMITS = ("max_tokens", "max_completion_tokens", "num_predict")


def _added_providers() -> set[str]:
    from importlib.metadata import entry_points

    return entry_points(group="quoth.providers").names


class ModelSettings(BaseModel):
    model: str | None = Field(None, description="openai:NAME, anthropic:NAME or ollama:NAME. Unset, no model is used.")
    model_url: str | None = Field(None, description="The provider's address; for openai:, up to and including /v1.")
    model_key: SecretStr | None = Field(None, description="The provider's API key.")
    model_fallback: str | None = Field(None, description="A second model, asked when the first fails.")
    model_fallback_url: str | None = Field(None, description="Its address, if not the first model's.")
    model_fallback_key: SecretStr | None = Field(None, description="Its API key, if not the first model's.")
    model_judge: str | None = Field(None, description="The model that judges claims, if not the one that writes.")
    model_judge_url: str | None = Field(None, description="The judge's address, if not the first model's.")
    model_judge_key: SecretStr | None = Field(None, description="The judge's API key, if not the first model's.")
    model_options: dict[str, Any] = Field({}, description="Fields added to each request, as the provider names them.")
    model_fallback_options: dict[str, Any] = Field({}, description="The same for the fallback.")
    model_judge_options: dict[str, Any] = Field({}, description="The same for model_judge.")
    model_timeout: float = Field(
        60, gt=0, allow_inf_nan=False, description="Seconds that each model gets for one reply, retries included."
    )
    model_retries: int = Field(2, ge=0, le=10, description="Retries after a failure that may pass, such as a 429.")
    model_prompt_tokens: int = Field(6000, ge=256, description="The largest prompt that is sent, by estimate.")
    model_reply_tokens: int = Field(2000, ge=1, description="The longest reply that is asked for, reasoning included.")
    model_daily_tokens: int = Field(2_000_000, ge=0, description="Tokens a day (UTC) for all readers; 0 for no cap.")

    @field_validator(
        *(f"model{role}{part}" for role in ("", "_fallback", "_judge") for part in ("", "_url", "_key")), mode="before"
    )
    @classmethod
    def _blank_is_unset(cls, value: object) -> object:
        return value.strip() or None if isinstance(value, str) else value

    @field_validator("model", "model_fallback", "model_judge")
    @classmethod
    def _names_a_provider(cls, value: str | None) -> str | None:
        if value is None:
            return None
        provider, _, name = value.partition(":")
        if not (name.strip() and (provider.lower() in PROVIDERS or provider.lower() in _added_providers())):
            raise ValueError(
                "write openai:NAME (for any compatible server), anthropic:NAME or ollama:NAME, "
                "or install the package that adds this provider"
            )
        return f"{provider.lower()}:{name.strip()}"

    @field_validator("model_options", "model_fallback_options", "model_judge_options")
    @classmethod
    def _can_be_sent(cls, options: dict[str, Any]) -> dict[str, Any]:
        inner = options["options"] if isinstance(options.get("options"), dict) else {}
        for name in [*options, *inner]:
            if name in _OWN_FIELDS:
                raise ValueError(f"Quoth sets {name} itself; take it out")
            if name in _REPLY_LIMITS:
                raise ValueError(f"set model_reply_tokens, which the daily cap counts, and not {name}")
        try:
            json.dumps(options, allow_nan=False)
        except (TypeError, ValueError):
            raise ValueError("write only values that JSON can hold: no date, nan or inf") from None
        return options

    @field_validator("model_url", "model_fallback_url", "model_judge_url")
    @classmethod
    def _is_a_web_address(cls, value: str | None) -> str | None:
        if value is not None:
            parts = urlsplit(value)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("write a full address, such as http://127.0.0.1:8080/v1")
        return value
