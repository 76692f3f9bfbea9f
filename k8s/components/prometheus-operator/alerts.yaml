# Written by `python -m deploy.generate`. Edit deploy/prometheus/alerts.yaml instead.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: stepwell
spec:
  groups:
    - name: stepwell-services
      rules:
        - alert: StepwellNotScraped
          expr: absent(up{job="stepwell"})
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: Prometheus knows of no Stepwell service.
            description: >-
              Prometheus has no target in the job `stepwell`, so no other alert can fire. Check that pods exist, and that
              your Prometheus selects the PodMonitor.
            runbook: &runbook docs/operations/monitoring.md#runbook

        # A pod that is gone has no `up` of 0, so the services are those seen in the last day.
        - alert: StepwellServiceDown
          expr: |
            group by (namespace, service) (present_over_time(up{job="stepwell"}[1d]))
            unless group by (namespace, service) (up{job="stepwell"} == 1)
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "No replica of {{ $labels.service }} answers."
            description: >-
              No replica answers of a service that was seen in the last day. Read the pods' events and last logs, which
              name a wrong setting. If the pods are well, check that Prometheus's namespace is labelled
              `stepwell/monitoring=true`. The alert ends after a day even if the service stays away.
            runbook: *runbook

        - alert: StepwellDatabaseDown
          expr: max by (namespace, service) (stepwell_dependency_up{dependency="database"}) == 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "No replica of {{ $labels.service }} reaches its database."
            description: >-
              No replica of a service reaches PostgreSQL, so calls fail with `UNAVAILABLE`. Check the server, its
              `max_connections` and the password. The services reconnect by themselves.
            runbook: *runbook

        - alert: StepwellKafkaDown
          expr: min by (namespace, service) (stepwell_dependency_up{dependency="kafka"}) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "A replica of {{ $labels.service }} does not reach Kafka."
            description: >-
              A replica does not reach Kafka. Answers are accepted and wait in the outbox, so mastery goes stale. Check
              the brokers, their advertised addresses and the egress policy's ports. No restart is needed.
            runbook: *runbook

        # A caller's own mistakes, such as NOT_FOUND and PERMISSION_DENIED, are not the service's failures.
        - alert: StepwellCallsFailing
          expr: |
            sum by (namespace, service) (
              rate(stepwell_calls_total{code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DEADLINE_EXCEEDED|DATA_LOSS"}[5m])
            ) / sum by (namespace, service) (rate(stepwell_calls_total[5m])) > 0.02
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value | humanizePercentage }} of calls to {{ $labels.service }} fail."
            description: >-
              Over 2% of calls fail through no fault of the caller. Find the method and code on the dashboard. For
              `INTERNAL`, read the log, and roll back if it began with a release. For `UNAVAILABLE`, look at the database
              and psychometrics-inference. For `DEADLINE_EXCEEDED`, see `StepwellCallsSlow`.
            runbook: *runbook

        - alert: StepwellOverloaded
          expr: |
            sum by (namespace, service) (rate(stepwell_calls_total{code="RESOURCE_EXHAUSTED"}[5m]))
            / sum by (namespace, service) (rate(stepwell_calls_total[5m])) > 0.01
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.service }} turns away {{ $value | humanizePercentage }} of calls."
            description: >-
              Over 1% of calls get `RESOURCE_EXHAUSTED`. If the outbox is full, restore Kafka. Otherwise raise the
              autoscaler's maximum, or cancel a cohort. Raising `STEPWELL_MAX_CALLS` only lengthens the queue.
            runbook: *runbook

        # Only where a learner waits. Fits and reports are slow by nature.
        - alert: StepwellCallsSlow
          expr: |
            histogram_quantile(0.99, sum by (namespace, service, le) (
              rate(stepwell_call_seconds_bucket{service=~"cat-selector|path-recommender|tutor"}[5m])
            )) > 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "One call in 100 to {{ $labels.service }} takes over {{ $value | humanizeDuration }}."
            description: >-
              The 99th percentile of learners' calls is over a second. If CPU use is near one core, add replicas. If the
              topic `responses` lags, calls are waiting for earlier answers, so scale psychometrics-inference. Otherwise
              look at the database's commit time.
            runbook: *runbook

    - name: stepwell-gateway
      rules:
        # A call that cannot reach its service is counted here, and by no service.
        - alert: StepwellRequestsFailing
          expr: |
            sum by (namespace, service) (rate(stepwell_http_requests_total{status=~"5.."}[5m]))
            / sum by (namespace, service) (rate(stepwell_http_requests_total[5m])) > 0.02
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value | humanizePercentage }} of requests to the gateway fail."
            description: >-
              Over 2% of the gateway's requests get a 5xx. Find the route and status on the dashboard. For 503, the
              gateway's log names the service that it cannot reach; if that is well, check `STEPWELL_SERVER` and the
              network policies. For 500, read the log. For 504, see `StepwellCallsSlow`.
            runbook: *runbook

        - alert: StepwellRequestsTurnedAway
          expr: |
            sum by (namespace, service) (rate(stepwell_http_requests_total{status="429"}[5m]))
            / sum by (namespace, service) (rate(stepwell_http_requests_total[5m])) > 0.01
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The gateway turns away {{ $value | humanizePercentage }} of requests."
            description: >-
              Over 1% of the gateway's requests get 429. If `StepwellOverloaded` fires too, start there. Otherwise the
              gateway itself is at `STEPWELL_MAX_CALLS`, so raise its autoscaler's maximum.
            runbook: *runbook

        # Only where a learner waits. Uploads and reports are slow by nature.
        - alert: StepwellRequestsSlow
          expr: |
            histogram_quantile(0.99, sum by (namespace, service, le) (
              rate(stepwell_http_request_seconds_bucket{route=~"POST /(v1|ims)/.*/(tests|paths|dialogues|sessions).*"}[5m])
            )) > 1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "One learner's request in 100 takes over {{ $value | humanizeDuration }} at the gateway."
            description: >-
              The 99th percentile of learners' requests to `/v1` and `/ims` is over a second. If `StepwellCallsSlow` fires
              too, start there. Otherwise look at the gateway's CPU and at large uploads, and add replicas.
            runbook: *runbook

    - name: stepwell-events
      rules:
        - alert: StepwellConsumerBlocked
          expr: max by (namespace, service, topic) (stepwell_consumer_blocked) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "An event on {{ $labels.topic }} fails on every try in {{ $labels.service }}."
            description: >-
              An event fails on every try, and those behind it wait. `stepwell events blocked` shows the fault. Fix it, or
              set the event aside with `stepwell events park N`.
            runbook: *runbook

        # In seconds of work, so that one threshold suits a school and a nation. At a rate of 0, any lag is too much.
        - alert: StepwellConsumerBehind
          expr: |
            max by (namespace, service, topic) (stepwell_consumer_lag)
            > 60 * sum by (namespace, service, topic) (rate(stepwell_events_consumed_total[5m]))
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.service }} is {{ $value }} events behind on {{ $labels.topic }}."
            description: >-
              The lag is over a minute's work at the present rate. If nothing is consumed, look for a blocked event or a
              lost Kafka. Otherwise add replicas, up to the number of partitions. Events are lost if they outstay the
              topic's retention.
            runbook: *runbook

        - alert: StepwellDeadLetters
          expr: max by (namespace, service, topic) (stepwell_dead_letters_kept) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.service }} has set aside {{ $value }} events from {{ $labels.topic }}."
            description: >-
              A consumer or Kafka has refused an event. On the topic `responses`, that is an answer which does not count.
              `stepwell events dead` gives each reason. Fix the cause, such as a missing item or a missing permission,
              and run `stepwell events replay N`.
            runbook: *runbook

        - alert: StepwellEventsLost
          expr: max by (namespace, service, topic) (stepwell_event_gaps) > 0
          labels: {severity: critical}
          annotations:
            summary: "Kafka lost events of {{ $labels.topic }} that {{ $labels.service }} may not have read."
            description: >-
              A topic was made again, or deleted events before they were read. Sessions' answers and erasures are made
              up for by themselves; what a platform published, it must send again. `stepwell events gaps` gives the
              times, and `stepwell events clear N` ends the alert.
            runbook: *runbook

        - alert: StepwellOutboxOld
          expr: max by (namespace, service) (stepwell_outbox_age_seconds) > 60
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "An event of {{ $labels.service }} has waited {{ $value | humanizeDuration }} to be published."
            description: >-
              An event has waited over a minute to be published. If Kafka is up, read the service's log for what it
              refuses, such as too few replicas in sync.
            runbook: *runbook

        - alert: StepwellOutboxNearlyFull
          expr: |
            max by (namespace, service) (stepwell_outbox_events)
            / min by (namespace, service) (stepwell_outbox_limit) > 0.8
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "The outbox of {{ $labels.service }} is {{ $value | humanizePercentage }} full."
            description: >-
              The outbox is over 80% of its limit, at which answers are refused. Restore Kafka. To gain time, check the
              database's free space and raise `STEPWELL_OUTBOX_LIMIT`.
            runbook: *runbook

        - alert: StepwellDeliveriesStuck
          expr: max by (namespace, kind) (stepwell_delivery_age_seconds) > 3600
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "A {{ $labels.kind }} has waited {{ $value | humanizeDuration }} to be delivered."
            description: >-
              A score or a webhook's event has not reached its receiver for an hour. It is tried for three days. A
              course's Deliveries page says why. Check that classroom may call out, and that the receiver is up.
            runbook: *runbook

        - alert: StepwellScoresFailed
          expr: |
            max by (namespace) (stepwell_deliveries{kind="score", status="failed"})
            > min by (namespace) (min_over_time(stepwell_deliveries{kind="score", status="failed"}[6h]))
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Scores that are missing from a platform's gradebook: {{ $value }}."
            description: >-
              In the last six hours, scores were refused by a platform or ran out of their three days of tries. A
              course's Deliveries page says why. Mend the cause, and send them again from there.
            runbook: *runbook

    - name: stepwell-language-model
      rules:
        - alert: StepwellLlmFallingBack
          expr: |
            sum by (namespace, service, role) (increase(stepwell_llm_fallbacks_total[15m]))
            / sum by (namespace, service, role) (increase(stepwell_llm_asks_total[15m])) > 0.25
            and sum by (namespace, service, role) (increase(stepwell_llm_asks_total[15m])) >= 20
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The {{ $labels.role }} does without the language model in {{ $value | humanizePercentage }} of asks."
            description: >-
              Over 25% of an agent's requests, of at least 20 in 15 minutes, get no usable reply, so learners get the
              numerical choice. Find the kind of failure on the dashboard, and look it up in `docs/guides/llm.md`.
              `stepwell llm check`, in the service's container, tries each agent's job.
            runbook: *runbook

    - name: stepwell-learning
      rules:
        - alert: StepwellBankTooSmall
          expr: |
            sum by (namespace, course) (increase(stepwell_tests_finished_total{stop_reason="bank_exhausted"}[6h]))
            / sum by (namespace, course) (increase(stepwell_tests_finished_total[6h])) > 0.2
            and sum by (namespace, course) (increase(stepwell_tests_finished_total[6h])) >= 20
          for: 30m
          labels: {severity: info}
          annotations:
            summary: "{{ $value | humanizePercentage }} of tests in {{ $labels.course }} run out of items."
            description: >-
              Over 20% of at least 20 tests in six hours ran out of items. Ask the course's owner to add items, or to set
              shorter or less precise tests.
            runbook: *runbook

        - alert: StepwellCourseUncalibrated
          expr: |
            sum by (namespace, course) (increase(stepwell_responses_total[1d])) > 1000
            and max by (namespace, course) (stepwell_model_version) == 0
          for: 30m
          labels: {severity: info}
          annotations:
            summary: "{{ $labels.course }} had over 1,000 responses in a day, and is not calibrated."
            description: >-
              A course with no model had over 1,000 responses in a day, so its items' parameters do not come from its own
              learners. `stepwell status` says why the last fit gave no model.
            runbook: *runbook

        - alert: StepwellItemsDrifted
          expr: max by (namespace, course) (stepwell_drifted_items) > 0
          for: 10m
          labels: {severity: info}
          annotations:
            summary: "Items of {{ $labels.course }} no longer behave as its model predicts: {{ $value }}."
            description: >-
              An item has drifted from the current model. `stepwell status` names it. Correct its key or retire it, or if
              the change is real, run `stepwell fit`.
            runbook: *runbook
