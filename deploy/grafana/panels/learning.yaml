# The source of ../dashboards/learning.json. docs/operations/monitoring.md says how to add to it.
title: Stepwell learning quality
filter: {label: course, metric: stepwell_model_version}
since: 24h
rows:
  Courses:
    - title: Model version
      about: The number of the model in use. 0 is a course that is not calibrated.
      kind: stat
      queries:
        "{{course}}": max by (course) (stepwell_model_version{$filter})
    - title: Responses an hour
      about: Live responses stored, by where they came from. Those in a cohort's course are simulated.
      queries:
        "{{course}} {{origin}}": sum by (course, origin) (increase(stepwell_responses_total{$filter}[1h]))

  Models:
    - title: Log loss of live predictions
      about: Each prediction of the last hour, against the answer that followed. Lower is better; a coin scores 0.69.
      queries:
        "{{course}}": >-
          sum by (course) (rate(stepwell_prediction_log_loss_total{$filter}[1h]))
          / sum by (course) (rate(stepwell_predictions_total{$filter}[1h]))
    - title: Right answers, expected and observed
      about: Over the last hour. A lasting gap means that the model does not fit today's learners.
      unit: percentunit
      queries:
        "{{course}} expected": >-
          sum by (course) (rate(stepwell_predicted_right_total{$filter}[1h]))
          / sum by (course) (rate(stepwell_predictions_total{$filter}[1h]))
        "{{course}} observed": >-
          sum by (course) (rate(stepwell_observed_right_total{$filter}[1h]))
          / sum by (course) (rate(stepwell_predictions_total{$filter}[1h]))
    - title: Items that have drifted
      about: Items whose answers have moved away from the current model. `stepwell status` names them.
      queries:
        "{{course}}": max by (course) (stepwell_drifted_items{$filter})
    - title: Fits
      about: By how they ended, since the replicas started. A rejected fit was worse than the current model.
      queries:
        "{{course}} {{status}}": sum by (course, status) (stepwell_fits_total{$filter})

  Tests:
    - title: Tests finished an hour
      about: By stop reason. Many that exhaust the bank call for more items.
      queries:
        "{{course}} {{stop_reason}}": >-
          sum by (course, stop_reason) (increase(stepwell_tests_finished_total{$filter}[1h]))
    - title: Test length
      about: Items in the tests finished in the last hour. The percentile is estimated from buckets.
      queries:
        "{{course}} mean": >-
          sum by (course) (rate(stepwell_test_length_sum{$filter}[1h]))
          / sum by (course) (rate(stepwell_test_length_count{$filter}[1h]))
        "{{course}} 90th percentile": >-
          histogram_quantile(0.9, sum by (course, le) (rate(stepwell_test_length_bucket{$filter}[1h])))
    - title: Final standard error
      about: The mean over the tests finished in the last hour. Ability has a standard deviation of 1.
      queries:
        "{{course}}": >-
          sum by (course) (rate(stepwell_test_standard_error_sum{$filter}[1h]))
          / sum by (course) (rate(stepwell_test_standard_error_count{$filter}[1h]))
    - title: Top item exposure
      about: The share of the last 500 tests that asked the most used item.
      unit: percentunit
      queries:
        "{{course}}": max by (course) (stepwell_top_item_exposure{$filter})

  Practice and tutoring:
    - title: Paths finished an hour
      about: By whether the goals were mastered, the bank ran out, or the path was ended early.
      queries:
        "{{course}} {{end}}": sum by (course, end) (increase(stepwell_paths_finished_total{$filter}[1h]))
    - title: Recommendations an hour
      about: By whether a learner asked for an exercise, or mastery changed on an open path.
      queries:
        "{{course}} {{cause}}": sum by (course, cause) (increase(stepwell_recommendations_total{$filter}[1h]))
    - title: Exercises chosen by a fallback an hour
      about: By whether the policy lacked its weights, or a usable reply from the language model.
      queries:
        "{{course}} {{lacking}}": sum by (course, lacking) (increase(stepwell_path_fallbacks_total{$filter}[1h]))
    - title: Dialogues finished an hour
      about: By whether the learner solved the problem.
      queries:
        "{{course}} {{end}}": sum by (course, end) (increase(stepwell_dialogues_finished_total{$filter}[1h]))
    - title: The tutor's turns an hour
      about: By teaching strategy, after the diagnosis.
      queries:
        "{{strategy}}": sum by (strategy) (increase(stepwell_tutor_turns_total{$filter}[1h]))
    - title: Answers shown an hour
      about: Steps on which a learner ran out of attempts. Many can mean a wrong key, or too few hints.
      queries:
        "{{course}}": sum by (course) (increase(stepwell_answers_shown_total{$filter}[1h]))
    - title: Leaks stopped an hour
      about: Turns in which the language model gave an answer away, and the learner got authored help instead.
      queries:
        "{{course}}": sum by (course) (increase(stepwell_leaks_stopped_total{$filter}[1h]))
    - title: Falsehoods stopped an hour
      about: Turns in which the language model's words held a false calculation or verdict, and were not shown.
      queries:
        "{{course}}": sum by (course) (increase(stepwell_falsehoods_stopped_total{$filter}[1h]))
    - title: Slow thinking an hour
      about: Turns whose strategy was searched for. Each takes several calls to the language model.
      queries:
        "{{course}}": sum by (course) (increase(stepwell_slow_turns_total{$filter}[1h]))

  Simulated learners:
    - title: Simulated learners finished an hour
      about: For each cohort's course.
      queries:
        "{{course}}": sum by (course) (increase(stepwell_simulated_learners_total{$filter}[1h]))
