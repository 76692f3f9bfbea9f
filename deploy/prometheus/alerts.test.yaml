# promtool test rules deploy/prometheus/alerts.test.yaml
# Each check lists every alert that fires at its time, so it also shows that no other does.
rule_files: [alerts.yaml]

tests:
  - name: having no targets is noticed
    interval: 1m
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 9m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellNotScraped"}'}

  - name: a service is down when its last replica has gone, whatever another namespace has
    interval: 1m
    input_series:
      - series: 'up{job="stepwell", namespace="live", service="tutor", instance="a"}'
        values: 1x4 stale
      - series: 'up{job="stepwell", namespace="live", service="tutor", instance="b"}'
        values: 1x9 0x4 stale
      - series: 'up{job="stepwell", namespace="trial", service="tutor", instance="c"}'
        values: 1x30
    promql_expr_test:
      # Without the alert of the test above, which alone has a `job`.
      - expr: &firing count by (alertname, namespace, service, topic, course, role) (ALERTS{alertstate="firing", job=""})
        eval_time: 11m
        exp_samples: []
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellServiceDown", namespace="live", service="tutor"}'}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellServiceDown", namespace="live", service="tutor"}'}

  - name: one replica without Kafka is a fault, and the database is down when no replica has it
    interval: 1m
    input_series:
      - series: 'stepwell_dependency_up{service="tutor", dependency="kafka", instance="a"}'
        values: 0x9
      - series: 'stepwell_dependency_up{service="tutor", dependency="kafka", instance="b"}'
        values: 1x9
      - series: 'stepwell_dependency_up{service="tutor", dependency="database", instance="a"}'
        values: 0x9
      - series: 'stepwell_dependency_up{service="tutor", dependency="database", instance="b"}'
        values: 1x6 0x2
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellKafkaDown", service="tutor"}'}
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellKafkaDown", service="tutor"}'}
          - {value: 1, labels: '{alertname="StepwellDatabaseDown", service="tutor"}'}

  - name: a service's failures count, and its callers' mistakes do not
    interval: 1m
    input_series:
      - series: 'stepwell_calls_total{service="tutor", code="OK"}'
        values: 0+97x20
      - series: 'stepwell_calls_total{service="tutor", code="INTERNAL"}'
        values: 0+3x20
      - series: 'stepwell_calls_total{service="evaluator", code="NOT_FOUND"}'
        values: 0+99x20
      - series: 'stepwell_calls_total{service="evaluator", code="INTERNAL"}'
        values: 0+1x20
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellCallsFailing", service="tutor"}'}

  - name: overload must outlast the autoscaler's reply
    interval: 1m
    input_series:
      - series: 'stepwell_calls_total{service="tutor", code="OK"}'
        values: 0+95x20
      - series: 'stepwell_calls_total{service="tutor", code="RESOURCE_EXHAUSTED"}'
        values: 0+5x20
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellOverloaded", service="tutor"}'}

  - name: slow calls matter where a learner waits
    interval: 1m
    input_series:
      - series: 'stepwell_call_seconds_bucket{service="tutor", le="1.0"}'
        values: 0+980x20
      - series: 'stepwell_call_seconds_bucket{service="tutor", le="5.0"}'
        values: 0+1000x20
      - series: 'stepwell_call_seconds_bucket{service="tutor", le="+Inf"}'
        values: 0+1000x20
      - series: 'stepwell_call_seconds_bucket{service="cat-selector", le="1.0"}'
        values: 0+995x20
      - series: 'stepwell_call_seconds_bucket{service="cat-selector", le="5.0"}'
        values: 0+1000x20
      - series: 'stepwell_call_seconds_bucket{service="cat-selector", le="+Inf"}'
        values: 0+1000x20
      - series: 'stepwell_call_seconds_bucket{service="evaluator", le="1.0"}'
        values: 0+0x20
      - series: 'stepwell_call_seconds_bucket{service="evaluator", le="5.0"}'
        values: 0+1000x20
      - series: 'stepwell_call_seconds_bucket{service="evaluator", le="+Inf"}'
        values: 0+1000x20
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellCallsSlow", service="tutor"}'}

  - name: the gateway's failures and refusals count, and its callers' mistakes do not
    interval: 1m
    input_series:
      - series: 'stepwell_http_requests_total{namespace="live", service="gateway", status="200"}'
        values: 0+95x20
      - series: 'stepwell_http_requests_total{namespace="live", service="gateway", status="503"}'
        values: 0+3x20
      - series: 'stepwell_http_requests_total{namespace="live", service="gateway", status="429"}'
        values: 0+2x20
      - series: 'stepwell_http_requests_total{namespace="trial", service="gateway", status="401"}'
        values: 0+99x20
      - series: 'stepwell_http_requests_total{namespace="trial", service="gateway", status="500"}'
        values: 0+1x20
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 9m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellRequestsFailing", namespace="live", service="gateway"}'}
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellRequestsFailing", namespace="live", service="gateway"}'}
          - {value: 1, labels: '{alertname="StepwellRequestsTurnedAway", namespace="live", service="gateway"}'}

  - name: a slow answer matters, and a slow import does not
    interval: 1m
    input_series:
      - series: 'stepwell_http_request_seconds_bucket{namespace="live", route="POST /v1/courses/{course}/tests", le="1.0"}'
        values: 0+980x20
      - series: 'stepwell_http_request_seconds_bucket{namespace="live", route="POST /v1/courses/{course}/tests", le="5.0"}'
        values: 0+1000x20
      - series: 'stepwell_http_request_seconds_bucket{namespace="live", route="POST /v1/courses/{course}/tests", le="+Inf"}'
        values: 0+1000x20
      - series: 'stepwell_http_request_seconds_bucket{namespace="trial", route="POST /v1/courses/{course}/imports", le="5.0"}'
        values: 0+1000x20
      - series: 'stepwell_http_request_seconds_bucket{namespace="trial", route="POST /v1/courses/{course}/imports", le="+Inf"}'
        values: 0+1000x20
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellRequestsSlow", namespace="live"}'}

  - name: a blocked consumer and a dead letter alert until they are dealt with
    interval: 1m
    input_series:
      - series: 'stepwell_consumer_blocked{service="evaluator", topic="tests"}'
        values: 1x6 0x9
      - series: 'stepwell_dead_letters_kept{service="evaluator", topic="tests"}'
        values: 0x6 1x6 0x2
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellConsumerBlocked", service="evaluator", topic="tests"}'}
      - expr: *firing
        eval_time: 13m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellDeadLetters", service="evaluator", topic="tests"}'}
      - {expr: *firing, eval_time: 15m, exp_samples: []}

  - name: lost events alert at once, from any replica, until they are cleared
    interval: 1m
    input_series:
      - series: 'stepwell_event_gaps{service="psychometrics-inference", topic="responses", instance="a"}'
        values: 0x2 1x3 stale
      - series: 'stepwell_event_gaps{service="psychometrics-inference", topic="responses", instance="b"}'
        values: 0x2 1x9 0x2
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - expr: *firing
        eval_time: 3m
        exp_samples: &lost
          - {value: 1, labels: '{alertname="StepwellEventsLost", service="psychometrics-inference", topic="responses"}'}
      - {expr: *firing, eval_time: 12m, exp_samples: *lost}
      - {expr: *firing, eval_time: 14m, exp_samples: []}

  - name: lag is judged by the rate of work, and replicas that report the same lag count once
    interval: 1m
    input_series:
      - series: 'stepwell_consumer_lag{service="evaluator", topic="tests"}'
        values: 5x20
      - series: 'stepwell_events_consumed_total{service="evaluator", topic="tests"}'
        values: 7x20
      - series: 'stepwell_consumer_lag{service="evaluator", topic="mastery", instance="a"}'
        values: 9000x20
      - series: 'stepwell_consumer_lag{service="evaluator", topic="mastery", instance="b"}'
        values: 9000x20
      - series: 'stepwell_events_consumed_total{service="evaluator", topic="mastery", instance="a"}'
        values: 0+6000x20
      - series: 'stepwell_events_consumed_total{service="evaluator", topic="mastery", instance="b"}'
        values: 0+6000x20
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellConsumerBehind", service="evaluator", topic="tests"}'}

  - name: an outbox that is not relayed grows old, and then full
    interval: 1m
    input_series:
      - series: 'stepwell_outbox_age_seconds{service="tutor"}'
        values: 0+60x20
      - series: 'stepwell_outbox_events{service="tutor", instance="a"}'
        values: 0+60x20
      - series: 'stepwell_outbox_events{service="tutor", instance="b"}'
        values: 0+60x20
      - series: 'stepwell_outbox_limit{service="tutor"}'
        values: 1000x20
    promql_expr_test:
      - {expr: *firing, eval_time: 6m, exp_samples: []}
      - expr: *firing
        eval_time: 13m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellOutboxOld", service="tutor"}'}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellOutboxOld", service="tutor"}'}
          - {value: 1, labels: '{alertname="StepwellOutboxNearlyFull", service="tutor"}'}

  - name: an agent that is asked often, and often falls back, is reported until it recovers
    interval: 1m
    input_series:
      - series: 'stepwell_llm_asks_total{service="cat-selector", role="reasoner"}'
        values: 0+10x60
      - series: 'stepwell_llm_fallbacks_total{service="cat-selector", role="reasoner", kind="timeout"}'
        values: 0+2x30 60x29
      - series: 'stepwell_llm_fallbacks_total{service="cat-selector", role="reasoner", kind="invalid"}'
        values: 0+2x30 60x29
      - series: 'stepwell_llm_asks_total{service="cat-selector", role="summarizer"}'
        values: 0+10x60
      - series: 'stepwell_llm_fallbacks_total{service="cat-selector", role="summarizer", kind="invalid"}'
        values: 0+2x60
      - series: 'stepwell_llm_asks_total{service="cat-selector", role="critic"}'
        values: 0+1x60
      - series: 'stepwell_llm_fallbacks_total{service="cat-selector", role="critic", kind="invalid"}'
        values: 0+1x60
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellLlmFallingBack", service="cat-selector", role="reasoner"}'}
      - {expr: *firing, eval_time: 45m, exp_samples: []}

  - name: a bank is too small when many tests, and a large share, run out of items
    interval: 1m
    input_series:
      - series: 'stepwell_tests_finished_total{course="small", stop_reason="bank_exhausted"}'
        values: 0+1x60
      - series: 'stepwell_tests_finished_total{course="small", stop_reason="precision"}'
        values: 0+2x60
      - series: 'stepwell_tests_finished_total{course="large", stop_reason="bank_exhausted"}'
        values: 0+1x60
      - series: 'stepwell_tests_finished_total{course="large", stop_reason="precision"}'
        values: 0+9x60
      - series: 'stepwell_tests_finished_total{course="quiet", stop_reason="bank_exhausted"}'
        values: 0 3x59
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellBankTooSmall", course="small"}'}

  - name: a busy course needs a model
    interval: 1m
    input_series:
      - series: 'stepwell_responses_total{course="unfitted"}'
        values: 0+100x60
      - series: 'stepwell_model_version{course="unfitted"}'
        values: 0x60
      - series: 'stepwell_responses_total{course="fitted"}'
        values: 0+100x60
      - series: 'stepwell_model_version{course="fitted"}'
        values: 1x60
      - series: 'stepwell_responses_total{course="quiet"}'
        values: 0+1x60
      - series: 'stepwell_model_version{course="quiet"}'
        values: 0x60
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: []}
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellCourseUncalibrated", course="unfitted"}'}

  - name: a drifted item is reported until a new model takes it in
    interval: 1m
    input_series:
      - series: 'stepwell_drifted_items{course="leaked"}'
        values: 0x9 2x19 0x30
      - series: 'stepwell_drifted_items{course="steady"}'
        values: 0x60
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellItemsDrifted", course="leaked"}'}
      - {expr: *firing, eval_time: 40m, exp_samples: []}

  - name: a delivery that waits is reported after an hour, and so are scores that have newly failed
    interval: 1m
    input_series:
      - series: 'stepwell_delivery_age_seconds{kind="webhook"}'
        values: 0+60x69 0x30
      - series: 'stepwell_deliveries{kind="score", status="failed"}'
        values: 1x69 3x19 1x10
      - series: 'stepwell_deliveries{kind="webhook", status="failed"}'
        values: 5x100
    promql_expr_test:
      - {expr: *firing, eval_time: 60m, exp_samples: []}
      - expr: *firing
        eval_time: 68m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellDeliveriesStuck"}'}
      - expr: *firing
        eval_time: 85m
        exp_samples:
          - {value: 1, labels: '{alertname="StepwellScoresFailed"}'}
      - {expr: *firing, eval_time: 95m, exp_samples: []}
