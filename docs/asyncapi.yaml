asyncapi: 3.0.0
info:
  title: Stepwell
  version: "1"
  description: Stepwell's Kafka topics, under the default prefix. docs/integration/standards.md explains keys, order and delivery.
  license: {name: Apache-2.0}
defaultContentType: application/protobuf

channels:
  responses:
    address: stepwell.responses
    description: One learner's answer to one item. Platforms may publish these.
    messages:
      event:
        name: stepwell.v1.Response
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/response.proto}
      json:
        contentType: application/json
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {$ref: "#/components/schemas/response"}
  mastery:
    address: stepwell.mastery
    description: A live response was stored, with the prediction made before it and the new mastery.
    messages:
      event:
        name: stepwell.v1.ResponseTraced
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  courses:
    address: stepwell.courses
    description: A course has new content or a new model, or is gone.
    messages:
      event:
        name: stepwell.v1.CourseChanged
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  erasures:
    address: stepwell.erasures
    description: A learner or a course must be removed, from your copies too.
    messages:
      event:
        name: stepwell.v1.Erased
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  tests:
    address: stepwell.tests
    description: A test has finished.
    messages:
      event:
        name: stepwell.v1.Test
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/cat.proto}
  journal:
    address: stepwell.journal
    description: A call has changed the record of responses. It is for Stepwell itself, after a restore.
    messages:
      event:
        name: stepwell.v1.RecordChanged
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/journal.proto}
  corrections:
    address: stepwell.corrections
    description: Responses were corrected, imported or removed, so marks or mastery have changed with no `mastery` event.
    messages:
      event:
        name: stepwell.v1.MarksCorrected
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  sittings:
    address: stepwell.sittings
    description: A learner has started a test, or it has finished.
    messages:
      event:
        name: stepwell.v1.TestNotice
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/cat.proto}
  recommendations:
    address: stepwell.recommendations
    description: A path has opened an exercise, or its learner's mastery has changed and it has a new one to recommend.
    messages:
      event:
        name: stepwell.v1.ExerciseRecommended
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  turns:
    address: stepwell.turns
    description: A learner has replied to the tutor.
    messages:
      event:
        name: stepwell.v1.TurnTaken
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  cohort-shards:
    address: stepwell.cohort-shards
    description: A share of a cohort's learners is ready to be run.
    messages:
      event:
        name: stepwell.v1.CohortShard
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  ratings:
    address: stepwell.ratings
    description: A simulated learner has finished.
    messages:
      event:
        name: stepwell.v1.LearnerSimulated
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  findings:
    address: stepwell.findings
    description: An item's live answers have moved away from what a model predicts.
    messages:
      event:
        name: stepwell.v1.Finding
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}
  dead-letters:
    address: stepwell.dead-letters
    description: A consumer has set an event aside.
    messages:
      event:
        name: stepwell.v1.DeadLetter
        traits: [{$ref: "#/components/messageTraits/cloudEvent"}]
        payload: {type: string, format: binary, description: Defined in proto/stepwell/v1/events.proto}

operations:
  receive-responses: {action: receive, channel: {$ref: "#/channels/responses"}}
  send-responses:
    action: send
    channel: {$ref: "#/channels/responses"}
    messages: [{$ref: "#/channels/responses/messages/event"}]
  send-mastery:
    action: send
    channel: {$ref: "#/channels/mastery"}
    messages: [{$ref: "#/channels/mastery/messages/event"}]
  send-courses:
    action: send
    channel: {$ref: "#/channels/courses"}
    messages: [{$ref: "#/channels/courses/messages/event"}]
  send-erasures:
    action: send
    channel: {$ref: "#/channels/erasures"}
    messages: [{$ref: "#/channels/erasures/messages/event"}]
  send-tests:
    action: send
    channel: {$ref: "#/channels/tests"}
    messages: [{$ref: "#/channels/tests/messages/event"}]
  send-journal:
    action: send
    channel: {$ref: "#/channels/journal"}
    messages: [{$ref: "#/channels/journal/messages/event"}]
  send-corrections:
    action: send
    channel: {$ref: "#/channels/corrections"}
    messages: [{$ref: "#/channels/corrections/messages/event"}]
  send-sittings:
    action: send
    channel: {$ref: "#/channels/sittings"}
    messages: [{$ref: "#/channels/sittings/messages/event"}]
  send-recommendations:
    action: send
    channel: {$ref: "#/channels/recommendations"}
    messages: [{$ref: "#/channels/recommendations/messages/event"}]
  send-turns:
    action: send
    channel: {$ref: "#/channels/turns"}
    messages: [{$ref: "#/channels/turns/messages/event"}]
  send-cohort-shards:
    action: send
    channel: {$ref: "#/channels/cohort-shards"}
    messages: [{$ref: "#/channels/cohort-shards/messages/event"}]
  send-ratings:
    action: send
    channel: {$ref: "#/channels/ratings"}
    messages: [{$ref: "#/channels/ratings/messages/event"}]
  send-findings:
    action: send
    channel: {$ref: "#/channels/findings"}
    messages: [{$ref: "#/channels/findings/messages/event"}]
  send-dead-letters:
    action: send
    channel: {$ref: "#/channels/dead-letters"}
    messages: [{$ref: "#/channels/dead-letters/messages/event"}]

components:
  messageTraits:
    cloudEvent:
      headers:
        type: object
        description: CloudEvents 1.0 in binary mode. A platform may leave them all out.
        properties:
          ce_specversion: {type: string, const: "1.0"}
          ce_id: {type: string}
          ce_source: {type: string}
          ce_type: {type: string}
          ce_time: {type: string, format: date-time}
          ce_began: {type: string, format: date-time}
          ce_format: {type: string}
          content-type: {type: string}
          traceparent: {type: string}
      bindings:
        kafka:
          key: {type: string, description: "COURSE/LEARNER in UTF-8, partitioned by murmur2."}
  schemas:
    response:
      type: object
      required: [course, learner, item]
      properties:
        id: {type: string, maxLength: 200, description: Unique in the course. Needed unless the record has a ce_id.}
        course: {type: string, maxLength: 200}
        learner: {type: string, maxLength: 200}
        site: {type: string, description: Only when sending. The site on which the learner's id is an account's name.}
        item: {type: string, maxLength: 200}
        score: {type: number, minimum: 0, maximum: 1, description: Needed only if the item was answered.}
        outcome:
          type: string
          enum: [OUTCOME_ANSWERED, OUTCOME_SKIPPED, OUTCOME_TIMED_OUT, OUTCOME_TIMED_OUT_WRONG, OUTCOME_CONNECTION_LOST]
        origin:
          type: string
          enum: [ORIGIN_PLATFORM, ORIGIN_TEST, ORIGIN_PATH, ORIGIN_DIALOGUE]
          description: Set by Stepwell. A platform's response is stored as ORIGIN_PLATFORM.
        reply: {type: string, maxLength: 4000}
        step: {type: integer, minimum: 0}
        revision: {type: integer, minimum: 0}
        time: {type: string, format: date-time}
        assisted: {type: boolean}
        trial: {type: boolean}
