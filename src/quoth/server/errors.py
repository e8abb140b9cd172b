"""The one shape of an HTTP error."""

from pydantic import BaseModel
from starlette.responses import JSONResponse

NO_STORE = {"Cache-Control": "no-store"}


class Problem(BaseModel):
    error: str
    """A short stable code."""
    message: str


class HttpError(Exception):
    """A refused or failed request. Its message never repeats the request, which could hold a credential."""

    def __init__(self, status: int, code: str, message: str, *, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after
        self.problem = Problem(error=code, message=message)

    def response(self) -> JSONResponse:
        headers = dict(NO_STORE)
        if self.retry_after is not None:
            headers["Retry-After"] = str(self.retry_after)
        if self.status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        return JSONResponse(self.problem.model_dump(), self.status, headers)
