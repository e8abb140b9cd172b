"""Read-only calls to an API: arguments, credentials, paging and limits."""
