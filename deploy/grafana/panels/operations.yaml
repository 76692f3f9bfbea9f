# The source of ../dashboards/operations.json. docs/operations/monitoring.md says how to add to it.
title: Stepwell operations
filter: {label: service, metric: stepwell_calls_in_flight}
rows:
  Health:
    - title: Replicas
      about: Replicas that Prometheus reaches.
      kind: stat
      queries:
        "{{service}}": sum by (service) (up{job="stepwell", $filter})
    - title: Database and Kafka
      about: The share of replicas that reach each.
      unit: percentunit
      queries:
        "{{service}} {{dependency}}": avg by (service, dependency) (stepwell_dependency_up{$filter})

  Gateway:
    - title: Requests by front
      about: HTTP requests served each second. Those that matched no route are `other`.
      unit: reqps
      queries:
        "{{front}}": >-
          sum by (front) (label_replace(label_replace(rate(stepwell_http_requests_total{$filter}[$__rate_interval]),
          "front", "console", "route", ".*"), "front", "$1", "route", "(?:[A-Z]+ /)?(v1|ims|oauth|xapi|openapi|other)(?:[/.].*)?"))
    - title: Statuses
      about: Requests each second, by how they ended. 499 is a caller that left before its reply.
      unit: reqps
      queries:
        "{{status}}": sum by (status) (rate(stepwell_http_requests_total{$filter}[$__rate_interval]))
    - title: Failed requests
      about: The share of a route's requests that failed or were turned away. A caller's own mistakes are left out.
      unit: percentunit
      queries:
        "{{route}}": >-
          (sum by (route) (rate(stepwell_http_requests_total{$filter, status=~"5..|429"}[$__rate_interval]))
          or 0 * sum by (route) (stepwell_http_requests_total{$filter}))
          / sum by (route) (rate(stepwell_http_requests_total{$filter}[$__rate_interval]))
    - title: 99th percentile of a request's time
      about: Measured in the gateway, with the upload and the calls to the services.
      unit: s
      queries:
        "{{route}}": >-
          histogram_quantile(0.99,
          sum by (route, le) (rate(stepwell_http_request_seconds_bucket{$filter}[$__rate_interval])))

  Calls:
    - title: Calls
      about: Calls served each second.
      unit: reqps
      queries:
        "{{service}} {{method}}": sum by (service, method) (rate(stepwell_calls_total{$filter}[$__rate_interval]))
    - title: Failures
      about: The share of calls that a service failed or turned away. A caller's own mistakes are left out.
      unit: percentunit
      queries:
        # A code has no series until it occurs, so `or` supplies the zero.
        "{{service}} {{method}}": >-
          (sum by (service, method) (rate(stepwell_calls_total{$filter,
          code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DEADLINE_EXCEEDED|DATA_LOSS|RESOURCE_EXHAUSTED"}[$__rate_interval]))
          or 0 * sum by (service, method) (stepwell_calls_total{$filter}))
          / sum by (service, method) (rate(stepwell_calls_total{$filter}[$__rate_interval]))
    - title: Status codes
      about: Calls each second, by how they ended.
      unit: reqps
      queries:
        "{{code}}": sum by (code) (rate(stepwell_calls_total{$filter}[$__rate_interval]))
    - title: Median latency
      about: Time to serve a call, measured in the service.
      unit: s
      queries:
        "{{service}} {{method}}": >-
          histogram_quantile(0.5,
          sum by (service, method, le) (rate(stepwell_call_seconds_bucket{$filter}[$__rate_interval])))
    - title: 99th percentile of latency
      about: Time to serve a call, measured in the service.
      unit: s
      queries:
        "{{service}} {{method}}": >-
          histogram_quantile(0.99,
          sum by (service, method, le) (rate(stepwell_call_seconds_bucket{$filter}[$__rate_interval])))
    - title: Calls in flight
      about: On the busiest replica. At STEPWELL_MAX_CALLS, more are turned away.
      queries:
        "{{service}}": max by (service) (stepwell_calls_in_flight{$filter})

  Consumers:
    - title: Events consumed
      about: Events applied each second.
      unit: ops
      queries:
        "{{service}} {{topic}}": >-
          sum by (service, topic) (rate(stepwell_events_consumed_total{$filter}[$__rate_interval]))
    - title: Lag
      about: Events that wait to be consumed.
      queries:
        "{{service}} {{topic}}": max by (service, topic) (stepwell_consumer_lag{$filter})
    - title: 99th percentile of batch time
      about: Time to apply one batch of events.
      unit: s
      queries:
        "{{service}} {{topic}}": >-
          histogram_quantile(0.99,
          sum by (service, topic, le) (rate(stepwell_consumer_batch_seconds_bucket{$filter}[$__rate_interval])))
    - title: Retries and new dead letters
      about: Batches that failed and were tried again, and events that were set aside.
      unit: ops
      queries:
        "{{service}} {{topic}} retries": >-
          sum by (service, topic) (rate(stepwell_consumer_errors_total{$filter}[$__rate_interval]))
        "{{service}} {{topic}} dead": >-
          sum by (service, topic) (rate(stepwell_dead_letters_total{$filter}[$__rate_interval]))
    - title: Events that need an operator
      about: See `stepwell events blocked`, `stepwell events dead` and `stepwell events gaps`.
      queries:
        "{{service}} {{topic}} blocked": max by (service, topic) (stepwell_consumer_blocked{$filter})
        "{{service}} {{topic}} dead": max by (service, topic) (stepwell_dead_letters_kept{$filter})
        "{{service}} {{topic}} gaps": max by (service, topic) (stepwell_event_gaps{$filter})
    - title: Stale replies
      about: Replies made without an answer that the caller asked to wait for.
      unit: reqps
      queries:
        "{{service}}": sum by (service) (rate(stepwell_stale_replies_total{$filter}[$__rate_interval]))

  Outbox:
    - title: Events published
      about: Events relayed to Kafka each second.
      unit: ops
      queries:
        "{{service}}": sum by (service) (rate(stepwell_events_published_total{$filter}[$__rate_interval]))
    - title: Oldest event
      about: How long the oldest unpublished event has waited.
      unit: s
      queries:
        "{{service}}": max by (service) (stepwell_outbox_age_seconds{$filter})
    - title: Fullness
      about: Unpublished events, as a share of STEPWELL_OUTBOX_LIMIT. At 100%, changes are refused.
      unit: percentunit
      queries:
        "{{service}}": >-
          max by (service) (stepwell_outbox_events{$filter}) / min by (service) (stepwell_outbox_limit{$filter})

  Scores and webhooks:
    - title: Tries to deliver
      about: Each second, by how they ended. An error is tried again, and a refusal is not.
      unit: reqps
      queries:
        "{{kind}} {{outcome}}": sum by (kind, outcome) (rate(stepwell_delivery_tries_total{$filter}[$__rate_interval]))
    - title: Undelivered
      about: Those that are pending, and those that have failed. A course's Deliveries page lists them.
      queries:
        "{{kind}} {{status}}": max by (kind, status) (stepwell_deliveries{$filter})
    - title: Longest wait
      about: The age of the oldest pending delivery. After three days, it fails.
      unit: s
      queries:
        "{{kind}}": max by (kind) (stepwell_delivery_age_seconds{$filter})

  Language model:
    - title: Calls to the model
      about: Requests sent each second, retries too, by how they ended. Empty where no model is set.
      unit: reqps
      queries:
        "{{role}} {{outcome}}": sum by (role, outcome) (rate(stepwell_llm_calls_total{$filter}[$__rate_interval]))
    - title: Latency of the model
      about: Time for a request, without the wait in Stepwell's queue.
      unit: s
      queries:
        "{{role}} median": >-
          histogram_quantile(0.5,
          sum by (role, le) (rate(stepwell_llm_call_seconds_bucket{$filter}[$__rate_interval])))
        "{{role}} 95th percentile": >-
          histogram_quantile(0.95,
          sum by (role, le) (rate(stepwell_llm_call_seconds_bucket{$filter}[$__rate_interval])))
    - title: Tokens an hour
      about: In prompts, and in replies.
      queries:
        "{{service}} {{part}}": sum by (service, part) (increase(stepwell_llm_tokens_total{$filter}[1h]))
    - title: Fallbacks
      about: The share of an agent's asks for which the numerical method stood in.
      unit: percentunit
      queries:
        "{{service}} {{role}}": >-
          sum by (service, role) (rate(stepwell_llm_fallbacks_total{$filter}[$__rate_interval]))
          / sum by (service, role) (rate(stepwell_llm_asks_total{$filter}[$__rate_interval]))
    - title: Failures by kind
      about: Why asks got no usable reply. docs/guides/llm.md explains each kind.
      unit: reqps
      queries:
        "{{kind}}": sum by (kind) (rate(stepwell_llm_fallbacks_total{$filter}[$__rate_interval]))
    - title: Tokens in the last 24 hours
      about: The ten courses that use most. STEPWELL_LLM_DAILY_TOKENS limits each, from midnight UTC.
      queries:
        "{{course}}": topk(10, sum by (course) (increase(stepwell_llm_tokens_total{$filter}[1d])))

  Processes:
    - title: CPU
      about: Cores used by the busiest replica. An event loop is full at 1.
      queries:
        "{{service}}": max by (service) (rate(process_cpu_seconds_total{job="stepwell", $filter}[$__rate_interval]))
    - title: Memory
      about: Resident memory of the largest replica.
      unit: bytes
      queries:
        "{{service}}": max by (service) (process_resident_memory_bytes{job="stepwell", $filter})

  Cohorts:
    - title: Shards left
      about: Of all running cohorts. A replica of learner-simulator runs three at a time.
      queries:
        "{{service}}": max by (service) (stepwell_cohort_shards{$filter})
