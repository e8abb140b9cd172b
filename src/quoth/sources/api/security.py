"""How an API's callers authenticate, as OpenAPI, Swagger and Postman each say it. No credential is ever read."""

import re
from typing import Any

from quoth.sources.api.operation import Flow, Requirement, Scheme, Security, bare_server
from quoth.sources.api.references import Node, RefResolver, text
from quoth.sources.yaml_values import listed, table

MAX_SCHEMES = 20
"""In a description, and in each of an operation's alternatives."""
MAX_SCOPES = 50

_FLOWS = {
    "accessCode": "authorizationCode",
    "application": "clientCredentials",
    "authorization_code": "authorizationCode",
    "authorization_code_with_pkce": "authorizationCode",
    "client_credentials": "clientCredentials",
    "password_credentials": "password",
}
"""OpenAPI 3's names for the flows of Swagger and Postman."""


def openapi_schemes(root: Node, references: RefResolver) -> tuple[Scheme, ...]:
    components = references.follow(root.get("components"))[0]
    written = references.follow(components.get("securitySchemes") or root.get("securityDefinitions"))[0]
    return tuple(_scheme(text(name), references.follow(node)[0]) for name, node in written.items())


def _scheme(name: str, node: Node) -> Scheme:
    kind = text(node.get("type")).lower()
    flows = table(node.get("flows")) or ({text(node.get("flow")): node} if node.get("flow") else {})
    return Scheme(
        name,
        (text(node.get("scheme")).lower() or kind) if kind == "http" else kind,
        text(node.get("in")).lower(),
        text(node.get("name")),
        text(node.get("description")),
        text(node.get("bearerFormat")),
        _address(node.get("openIdConnectUrl")),
        tuple(_flow(key, table(flow)) for key, flow in list(flows.items())[:8] if not key.startswith("x-")),
    )


def _flow(name: str, node: Node) -> Flow:
    scopes = tuple((text(scope), text(meaning)) for scope, meaning in table(node.get("scopes")).items())
    sign_in, token, refresh = (_address(node.get(key)) for key in ("authorizationUrl", "tokenUrl", "refreshUrl"))
    return Flow(_FLOWS.get(name, text(name)), sign_in, token, refresh, scopes[: MAX_SCOPES + 1])


def _address(value: Any) -> str:
    """An address without its user, password and query, any of which may be a secret."""
    url = re.split("[?#]", text(value))[0]
    return "" if "{{" in url else bare_server(url) + ("/" if url.endswith("/") else "")


def openapi_security(root: Node, operation: Node) -> Security:
    """An operation's own requirements replace the description's, even if they are an empty list."""
    written = next((each["security"] for each in (operation, root) if isinstance(each.get("security"), list)), None)
    if written is None:
        return ()
    return tuple(
        tuple(
            Requirement(text(name), tuple(map(text, listed(scopes)[:MAX_SCOPES])))
            for name, scopes in list(table(together).items())[:MAX_SCHEMES]
        )
        for together in written[:MAX_SCHEMES] or [{}]
    )


class PostmanSchemes:
    """Gathers the distinct schemes of a collection, which gives them no names."""

    def __init__(self) -> None:
        self._named: dict[Scheme, Scheme] = {}

    @property
    def schemes(self) -> tuple[Scheme, ...]:
        return tuple(self._named.values())

    def security(self, auth: Node) -> Security:
        kind = text(auth.get("type")).lower()
        if kind in ("", "noauth"):
            return ((),) if kind else ()
        # Version 2.0 has an object of settings, and 2.1 a list of keys and values.
        given = table(auth.get(kind)) or {
            text(each.get("key")): each.get("value") for each in map(table, listed(auth.get(kind)))
        }
        scheme = Scheme("", "bearer" if kind == "jwt" else kind, token_format="JWT" if kind == "jwt" else "")
        if kind == "apikey":
            name = text(given.get("key"))
            is_name = re.fullmatch(r"[\w.-]{1,60}", name) and not re.search(r"(?=[a-zA-Z]*\d)[a-zA-Z\d]{16}", name)
            location = "query" if given.get("in") == "query" else "header"
            scheme = scheme._replace(location=location, parameter=name if is_name else "")
        elif kind == "oauth2":
            addresses = {"authorizationUrl": given.get("authUrl"), "tokenUrl": given.get("accessTokenUrl")}
            flow = _flow(text(given.get("grant_type")) or "authorizationCode", addresses)
            scheme = scheme._replace(flows=(flow,) if flow.authorization_url or flow.token_url else ())
        if scheme not in self._named:
            alike = sum(each.kind == scheme.kind for each in self._named) if len(self._named) <= MAX_SCHEMES else 0
            self._named[scheme] = scheme._replace(name=f"{scheme.kind}-{alike + 1}" if alike else scheme.kind)
        scopes = [scope for scope in text(given.get("scope")).split()[:MAX_SCOPES] if "{{" not in scope]
        return ((Requirement(self._named[scheme].name, tuple(scopes)),),)
