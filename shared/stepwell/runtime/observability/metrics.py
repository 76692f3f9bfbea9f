"""The Prometheus metrics. No label holds a learner or an item.

A gauge that is marked "shared" is read from the database, so every replica reports the same value: take the maximum.
"""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_SERVICE = ("service",)
_CONSUMER = ("service", "topic")
_COURSE = ("course",)
_ROLE = ("service", "role")

CALLS = Counter("stepwell_calls", "gRPC calls served.", ("service", "method", "code"))
CALL_SECONDS = Histogram("stepwell_call_seconds", "Time to serve a call.", ("service", "method"), buckets=_SECONDS)
CALLS_IN_FLIGHT = Gauge("stepwell_calls_in_flight", "Calls being served.", _SERVICE)
STALE_REPLIES = Counter("stepwell_stale_replies", "Replies made without answers that were waited for.", _SERVICE)
DEPENDENCY_UP = Gauge("stepwell_dependency_up", "1 if the database, or Kafka, answers.", ("service", "dependency"))

REQUESTS = Counter("stepwell_http_requests", "HTTP requests that the gateway served.", ("route", "status"))
REQUEST_SECONDS = Histogram("stepwell_http_request_seconds", "Time to serve one.", ("route",), buckets=_SECONDS)

EVENTS = Counter("stepwell_events_consumed", "Events consumed.", _CONSUMER)
CONSUMER_SECONDS = Histogram("stepwell_consumer_batch_seconds", "Time to apply a batch.", _CONSUMER, buckets=_SECONDS)
CONSUMER_ERRORS = Counter("stepwell_consumer_errors", "Batches that failed and were tried again.", _CONSUMER)
CONSUMER_LAG = Gauge("stepwell_consumer_lag", "Events waiting to be consumed (shared).", _CONSUMER)
CONSUMER_BLOCKED = Gauge("stepwell_consumer_blocked", "Events that fail on every try (shared).", _CONSUMER)
DEAD_LETTERS = Counter("stepwell_dead_letters", "Events set aside: Kafka or a consumer refused them.", _CONSUMER)
DEAD_LETTERS_KEPT = Gauge("stepwell_dead_letters_kept", "Dead letters not yet replayed (shared).", _CONSUMER)
GAPS = Gauge("stepwell_event_gaps", "Losses of unread events that no operator has cleared (shared).", _CONSUMER)
BY_CONSUMER = EVENTS, CONSUMER_SECONDS, CONSUMER_ERRORS, CONSUMER_LAG, CONSUMER_BLOCKED, DEAD_LETTERS, DEAD_LETTERS_KEPT

PUBLISHED = Counter("stepwell_events_published", "Events relayed to Kafka.", _SERVICE)
OUTBOX_EVENTS = Gauge("stepwell_outbox_events", "Events waiting in the outbox (shared).", _SERVICE)
OUTBOX_LIMIT = Gauge("stepwell_outbox_limit", "The size of outbox at which changes are refused.", _SERVICE)
OUTBOX_AGE = Gauge("stepwell_outbox_age_seconds", "The age of the outbox's oldest event (shared).", _SERVICE)

RESPONSES = Counter("stepwell_responses", "Live responses stored.", ("course", "origin"))
TESTS_FINISHED = Counter("stepwell_tests_finished", "Tests finished.", ("course", "stop_reason"))
TEST_LENGTH = Histogram("stepwell_test_length", "Items in a test.", _COURSE, buckets=(1, 3, 5, 10, 15, 20, 30, 50, 100))
TEST_ERROR = Histogram(
    "stepwell_test_standard_error", "A test's final standard error.", _COURSE, buckets=(0.2, 0.3, 0.4, 0.5, 0.7, 1)
)
OVER_CEILING = Counter("stepwell_over_ceiling", "Questions for which the exposure ceiling gave way.", _COURSE)
RECOMMENDATIONS = Counter("stepwell_recommendations", "Recommendations published.", ("course", "cause"))
PATH_FALLBACKS = Counter(
    "stepwell_path_fallbacks", "Exercises chosen without weights or an LLM.", ("course", "lacking")
)
PATHS_FINISHED = Counter("stepwell_paths_finished", "Paths finished.", ("course", "end"))
DIALOGUES_FINISHED = Counter("stepwell_dialogues_finished", "Dialogues finished.", ("course", "end"))
TUTOR_TURNS = Counter("stepwell_tutor_turns", "The tutor's turns after the diagnosis.", ("course", "strategy"))
FALSEHOODS_STOPPED = Counter("stepwell_falsehoods_stopped", "Turns that dropped a model's false words.", _COURSE)
LEAKS_STOPPED = Counter("stepwell_leaks_stopped", "A model's turns dropped for giving an answer away.", _COURSE)
ANSWERS_SHOWN = Counter("stepwell_answers_shown", "Steps whose answer the tutor showed.", _COURSE)
SLOW_TURNS = Counter("stepwell_slow_turns", "Turns whose strategy came from slow thinking.", _COURSE)
MODEL_VERSION = Gauge("stepwell_model_version", "The current model's number, 0 if uncalibrated (shared).", _COURSE)
FITS = Counter("stepwell_fits", "Fits ended.", ("course", "status"))
PREDICTIONS = Counter("stepwell_predictions", "Live predictions scored against their answers.", _COURSE)
PREDICTION_LOSS = Counter("stepwell_prediction_log_loss", "The summed log loss of those predictions.", _COURSE)
PREDICTED_RIGHT = Counter("stepwell_predicted_right", "Their summed chances of success.", _COURSE)
OBSERVED_RIGHT = Counter("stepwell_observed_right", "How many of their answers were right.", _COURSE)
DRIFTED_ITEMS = Gauge("stepwell_drifted_items", "Items with a finding under the latest model heard (shared).", _COURSE)
TOP_EXPOSURE = Gauge(
    "stepwell_top_item_exposure", "The share of the last 500 tests that asked the most used item (shared).", _COURSE
)
SIMULATED_LEARNERS = Counter("stepwell_simulated_learners", "Learners of a cohort who have finished.", _COURSE)
WAITING_SHARDS = Gauge("stepwell_cohort_shards", "Shards of cohorts that are waiting or running (shared).", _SERVICE)

DELIVERY_TRIES = Counter("stepwell_delivery_tries", "Tries to send a score or a webhook.", ("kind", "outcome"))
DELIVERIES = Gauge("stepwell_deliveries", "Pending or failed scores and webhooks (shared).", ("kind", "status"))
DELIVERY_AGE = Gauge("stepwell_delivery_age_seconds", "How long the oldest pending one has waited (shared).", ("kind",))

LLM_ASKS = Counter("stepwell_llm_asks", "Times that an agent asked the language model.", _ROLE)
LLM_FALLBACKS = Counter("stepwell_llm_fallbacks", "Asks that got no usable reply.", (*_ROLE, "kind"))
LLM_CALLS = Counter("stepwell_llm_calls", "Requests sent to the model's server, retries too.", (*_ROLE, "outcome"))
LLM_CALL_SECONDS = Histogram(
    "stepwell_llm_call_seconds", "Time for such a request.", _ROLE, buckets=(0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60)
)
LLM_TOKENS = Counter("stepwell_llm_tokens", "Tokens used, in prompts or in replies.", ("service", "course", "part"))


def enum_label(enum_name: str, prefix: str) -> str:
    """Return a protobuf enum's name as a label: without its prefix, in lower case."""
    return enum_name.removeprefix(prefix).lower()


def remove_course_series(course: str) -> None:
    """Drop a deleted course's series, so that cohorts that come and go do not pile up."""
    for metric in globals().values():
        if isinstance(metric, Counter | Gauge | Histogram) and "course" in metric._labelnames:
            metric.remove_by_labels({"course": course})
