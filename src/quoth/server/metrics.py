"""What /metrics reports. No label comes from a reader."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from quoth.core.answer import Answer, Outcome

SECONDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self._turns = Counter("quoth_turns", "Turns answered.", ["outcome"], registry=own)
        self._seconds = Histogram("quoth_turn_seconds", "Time a turn took.", buckets=SECONDS, registry=own)
        self._calls = Counter("quoth_model_calls", "Chat-model calls.", registry=own)
        self._tokens = Counter("quoth_model_tokens", "Chat-model tokens.", registry=own)
        self.errors = Counter("quoth_errors", "Requests refused or failed.", ["error"], registry=own)
        self.open_turns = Gauge("quoth_open_turns", "Turns running or queued.", registry=own)
        self.backlog = Gauge("quoth_log_backlog", "Log rows that wait to be written.", registry=own)
        self.lost = Gauge("quoth_log_lost", "Log rows given up since the start.", registry=own)
        for outcome in Outcome:
            self._turns.labels(outcome.value)

    def answered(self, answer: Answer) -> None:
        self._turns.labels(answer.outcome.value).inc()
        self._seconds.observe(answer.ms / 1000)
        self._calls.inc(answer.model_calls)
        self._tokens.inc(answer.tokens)
