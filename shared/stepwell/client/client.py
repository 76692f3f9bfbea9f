"""Every call of every service, on one object."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Self

import grpc

from stepwell.client.addresses import SERVICES, grpc_target, has_choice, parse_addresses
from stepwell.client.batches import BatchedCall
from stepwell.client.calls import ClientStreamingCall, ServerStreamingCall, ServiceEndpoint, UnaryCall
from stepwell.client.channels import RenewingChannel
from stepwell.errors import InputError
from stepwell.limits import MESSAGE_BYTES
from stepwell.v1 import archive_pb2 as archive
from stepwell.v1 import assignments_pb2 as assignments
from stepwell.v1 import cat_pb2 as cat
from stepwell.v1 import classes_pb2 as classes
from stepwell.v1 import deliveries_pb2 as deliveries
from stepwell.v1 import evaluator_pb2 as evaluator
from stepwell.v1 import paths_pb2 as paths
from stepwell.v1 import platforms_pb2 as platforms
from stepwell.v1 import psychometrics_pb2 as psy
from stepwell.v1 import recovery_pb2 as recovery
from stepwell.v1 import simulator_pb2 as simulator
from stepwell.v1 import tutor_pb2 as tutor
from stepwell.v1 import visits_pb2 as visits
from stepwell.v1.statistics_pb2 import GetLogStatisticsRequest, GetLogStatisticsResponse

# A key that is narrowed to a visit also holds the ids of its course and learner.
_KEY = re.compile(r"[!-~]{1,2500}")
_OPTIONS = (
    ("grpc.max_receive_message_length", MESSAGE_BYTES),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.dns_ares_query_timeout", 10_000),
    # Finds a replica that is frozen or cut off, in time to retry within a call's 10 seconds. Servers allow a ping every
    # 5 seconds, and answer it outside Python, however busy they are. Releases of gRPC differ in which time-out counts.
    ("grpc.keepalive_time_ms", 5_100),
    ("grpc.keepalive_timeout_ms", 2_000),
    ("grpc.http2.ping_timeout_ms", 2_000),
    # Despite its name, how long an attempt to connect may take.
    ("grpc.min_reconnect_backoff_ms", 5_000),
    ("grpc.http2.max_pings_without_data", 0),
)


class ArchiveClient:
    """The calls of ArchiveService."""

    def __init__(self, route: ServiceEndpoint) -> None:
        self.catch_up = UnaryCall(route, archive.CatchUpRequest, archive.CatchUpResponse, 120)
        self.save_course = ServerStreamingCall(route, archive.SaveCourseRequest, archive.SaveCourseResponse, 3600)
        self.load_course = ClientStreamingCall(route, archive.LoadCourseRequest, archive.LoadCourseResponse, 3600)
        self.stream_learner_rows = ServerStreamingCall(
            route, archive.StreamLearnerRowsRequest, archive.StreamLearnerRowsResponse, 60
        )


class Client:
    """An asyncio client for a running Stepwell. Use it with `async with`, or call `close`.

    Each gRPC call is an attribute in snake case, which takes the request message and returns the reply, as in `await
    client.start_test(request)`. `within=` gives a call another deadline, in seconds.

    `server` is `HOST:PORT`, a pattern such as `{service}:50051`, or a list of `SERVICE=HOST:PORT`. Calls take turns
    among a service's addresses. `key` is an API key, or a function that gives the current one. `tls` is True to trust
    the usual authorities, or the PEM file of your own.

    A call that finds the service down or busy is sent again, under the same `request_id`, for up to `retry_for` seconds
    after its first failure, and within its deadline. Any other failure raises `CallError`.

    With `batches`, the small reads that services make of each other are sent together while several are under way.
    The key must then be the same for every call.
    """

    def __init__(
        self,
        server: str = "127.0.0.1:50051",
        *,
        key: str | Callable[[], str | None] | None = None,
        tls: bool | str | Path = False,
        retry_for: float = 10,
        batches: bool = False,
    ) -> None:
        places, credentials, read_key = parse_addresses(server), _credentials(tls), _key_provider(key)
        self._channels = {
            replicas: RenewingChannel(
                partial(self._open_channel, replicas, credentials), has_choice=has_choice(replicas)
            )
            for replicas in set(places.values())
        }

        def route_to(service: str) -> ServiceEndpoint:
            replicas = places[service]
            return ServiceEndpoint(self._channels[replicas], ", ".join(replicas) or "no address", retry_for, read_key)

        small_call = BatchedCall if batches else UnaryCall
        route = route_to("psychometrics-inference")
        self.list_gaps = UnaryCall(route, recovery.ListGapsRequest, recovery.ListGapsResponse)
        self.find_erasures = UnaryCall(route, recovery.FindErasuresRequest, recovery.FindErasuresResponse)
        self.edit_course = UnaryCall(route, psy.EditCourseRequest, psy.EditCourseResponse, 60)
        self.add_images = UnaryCall(route, psy.AddImagesRequest, psy.AddImagesResponse, 120)
        self.get_image = UnaryCall(route, psy.GetImageRequest, psy.GetImageResponse, 30)
        self.fork_course = UnaryCall(route, psy.ForkCourseRequest, psy.ForkCourseResponse, 60)
        self.delete_course = UnaryCall(route, psy.DeleteCourseRequest, psy.DeleteCourseResponse, 600)
        self.get_course = small_call(route, psy.GetCourseRequest, psy.GetCourseResponse)
        self.list_courses = UnaryCall(route, psy.ListCoursesRequest, psy.ListCoursesResponse)
        self.get_marks = UnaryCall(route, psy.GetMarksRequest, psy.GetMarksResponse)
        self.list_rekeyed_responses = UnaryCall(
            route, psy.ListRekeyedResponsesRequest, psy.ListRekeyedResponsesResponse
        )
        self.list_imports = UnaryCall(route, psy.ListImportsRequest, psy.ListImportsResponse)
        self.undo_import = UnaryCall(route, psy.UndoImportRequest, psy.UndoImportResponse, 600)
        self.start_fit = UnaryCall(route, psy.StartFitRequest, psy.StartFitResponse)
        self.get_fit = UnaryCall(route, psy.GetFitRequest, psy.GetFitResponse)
        self.restore_model = UnaryCall(route, psy.RestoreModelRequest, psy.RestoreModelResponse, 60)
        self.record_responses = UnaryCall(route, psy.RecordResponsesRequest, psy.RecordResponsesResponse, 60)
        self.correct_response = UnaryCall(route, psy.CorrectResponseRequest, psy.CorrectResponseResponse)
        self.list_responses = UnaryCall(route, psy.ListResponsesRequest, psy.ListResponsesResponse)
        # A replica's first call on a course reads its whole log.
        self.get_log_statistics = UnaryCall(route, GetLogStatisticsRequest, GetLogStatisticsResponse, 600)
        self.list_learners = UnaryCall(route, psy.ListLearnersRequest, psy.ListLearnersResponse)
        self.get_learner = small_call(route, psy.GetLearnerRequest, psy.GetLearnerResponse)
        self.get_mastery = UnaryCall(route, psy.GetMasteryRequest, psy.GetMasteryResponse, 60)
        self.erase_learner = UnaryCall(route, psy.EraseLearnerRequest, psy.EraseLearnerResponse, 60)
        self.predict = UnaryCall(route, psy.PredictRequest, psy.PredictResponse)
        self.trace_answers = UnaryCall(route, psy.TraceAnswersRequest, psy.TraceAnswersResponse)
        self.stream_content = ServerStreamingCall(route, psy.StreamContentRequest, psy.StreamContentResponse, 60)
        self.stream_model = ServerStreamingCall(route, psy.StreamModelRequest, psy.StreamModelResponse, 60)
        self.stream_log = ServerStreamingCall(route, psy.StreamLogRequest, psy.StreamLogResponse, 3600)

        route = route_to("cat-selector")
        self.start_test = UnaryCall(route, cat.StartTestRequest, cat.StartTestResponse)
        self.answer_test = UnaryCall(route, cat.AnswerTestRequest, cat.AnswerTestResponse)
        self.get_test = UnaryCall(route, cat.GetTestRequest, cat.GetTestResponse)
        self.list_tests = UnaryCall(route, cat.ListTestsRequest, cat.ListTestsResponse)
        self.list_rescorings = UnaryCall(route, cat.ListRescoringsRequest, cat.ListRescoringsResponse)
        self.end_test = UnaryCall(route, cat.EndTestRequest, cat.EndTestResponse)
        self.list_open_items = small_call(route, cat.ListOpenItemsRequest, cat.ListOpenItemsResponse)
        self.list_selectors = UnaryCall(route, cat.ListSelectorsRequest, cat.ListSelectorsResponse)
        self.train_selector = UnaryCall(route, cat.TrainSelectorRequest, cat.TrainSelectorResponse)
        self.create_section = UnaryCall(route, cat.CreateSectionRequest, cat.CreateSectionResponse)
        self.get_section = UnaryCall(route, cat.GetSectionRequest, cat.GetSectionResponse)
        self.delete_section = UnaryCall(route, cat.DeleteSectionRequest, cat.DeleteSectionResponse)
        self.check_test_settings = UnaryCall(route, cat.CheckTestSettingsRequest, cat.CheckTestSettingsResponse)
        self.set_extra_time = UnaryCall(route, cat.SetExtraTimeRequest, cat.SetExtraTimeResponse)
        self.move_deadline = UnaryCall(route, cat.MoveDeadlineRequest, cat.MoveDeadlineResponse)
        self.get_extra_time = UnaryCall(route, cat.GetExtraTimeRequest, cat.GetExtraTimeResponse)

        route = route_to("path-recommender")
        self.list_goals = UnaryCall(route, paths.ListGoalsRequest, paths.ListGoalsResponse)
        self.start_path = UnaryCall(route, paths.StartPathRequest, paths.StartPathResponse)
        self.set_goals = UnaryCall(route, paths.SetGoalsRequest, paths.SetGoalsResponse)
        self.next_exercise = UnaryCall(route, paths.NextExerciseRequest, paths.NextExerciseResponse)
        self.answer_exercise = UnaryCall(route, paths.AnswerExerciseRequest, paths.AnswerExerciseResponse)
        self.preview_path = UnaryCall(route, paths.PreviewPathRequest, paths.PreviewPathResponse)
        self.get_path = UnaryCall(route, paths.GetPathRequest, paths.GetPathResponse)
        self.list_paths = UnaryCall(route, paths.ListPathsRequest, paths.ListPathsResponse)
        self.end_path = UnaryCall(route, paths.EndPathRequest, paths.EndPathResponse)
        self.list_policies = UnaryCall(route, paths.ListPoliciesRequest, paths.ListPoliciesResponse)
        self.train_policy = UnaryCall(route, paths.TrainPolicyRequest, paths.TrainPolicyResponse)
        self.guard_paths = small_call(route, paths.GuardPathsRequest, paths.GuardPathsResponse)

        route = route_to("tutor")
        self.list_problems = UnaryCall(route, tutor.ListProblemsRequest, tutor.ListProblemsResponse)
        self.start_dialogue = UnaryCall(route, tutor.StartDialogueRequest, tutor.StartDialogueResponse)
        self.reply_to_dialogue = UnaryCall(route, tutor.ReplyToDialogueRequest, tutor.ReplyToDialogueResponse)
        self.get_dialogue = UnaryCall(route, tutor.GetDialogueRequest, tutor.GetDialogueResponse)
        self.list_dialogues = UnaryCall(route, tutor.ListDialoguesRequest, tutor.ListDialoguesResponse)
        self.end_dialogue = UnaryCall(route, tutor.EndDialogueRequest, tutor.EndDialogueResponse)
        self.guard_dialogues = small_call(route, tutor.GuardDialoguesRequest, tutor.GuardDialoguesResponse)

        route = route_to("learner-simulator")
        self.start_cohort = UnaryCall(route, simulator.StartCohortRequest, simulator.StartCohortResponse, 60)
        self.list_learner_models = UnaryCall(
            route, simulator.ListLearnerModelsRequest, simulator.ListLearnerModelsResponse
        )
        self.get_cohort = UnaryCall(route, simulator.GetCohortRequest, simulator.GetCohortResponse)
        self.cancel_cohort = UnaryCall(route, simulator.CancelCohortRequest, simulator.CancelCohortResponse)
        self.run_load = ServerStreamingCall(route, simulator.RunLoadRequest, simulator.RunLoadResponse, 3600)

        route = route_to("evaluator")
        self.get_report = UnaryCall(route, evaluator.GetReportRequest, evaluator.GetReportResponse, 300)
        self.get_quality = UnaryCall(route, evaluator.GetQualityRequest, evaluator.GetQualityResponse)

        route = route_to("classroom")
        self.list_terms = UnaryCall(route, classes.ListTermsRequest, classes.ListTermsResponse)
        self.create_term = UnaryCall(route, classes.CreateTermRequest, classes.CreateTermResponse)
        self.rename_term = UnaryCall(route, classes.RenameTermRequest, classes.RenameTermResponse)
        self.add_members = UnaryCall(route, classes.AddMembersRequest, classes.AddMembersResponse, 600)
        self.update_member = UnaryCall(route, classes.UpdateMemberRequest, classes.UpdateMemberResponse)
        self.edit_members = UnaryCall(route, classes.EditMembersRequest, classes.EditMembersResponse, 60)
        self.get_member = UnaryCall(route, classes.GetMemberRequest, classes.GetMemberResponse)
        self.list_members = UnaryCall(route, classes.ListMembersRequest, classes.ListMembersResponse)
        self.list_groups = UnaryCall(route, classes.ListGroupsRequest, classes.ListGroupsResponse)
        self.rename_group = UnaryCall(route, classes.RenameGroupRequest, classes.RenameGroupResponse, 60)
        self.find_names = UnaryCall(route, classes.FindNamesRequest, classes.FindNamesResponse)
        self.create_links = UnaryCall(route, classes.CreateLinksRequest, classes.CreateLinksResponse, 60)
        self.replace_link = UnaryCall(route, classes.ReplaceLinkRequest, classes.ReplaceLinkResponse)
        self.open_link = UnaryCall(route, classes.OpenLinkRequest, classes.OpenLinkResponse)
        self.get_gradebook = UnaryCall(route, classes.GetGradebookRequest, classes.GetGradebookResponse)
        self.get_grid = UnaryCall(route, classes.GetGridRequest, classes.GetGridResponse, 60)
        self.get_class_mastery = UnaryCall(route, classes.GetClassMasteryRequest, classes.GetClassMasteryResponse, 120)
        self.get_concept_gaps = UnaryCall(route, classes.GetConceptGapsRequest, classes.GetConceptGapsResponse, 120)
        self.get_learner_gaps = UnaryCall(route, classes.GetLearnerGapsRequest, classes.GetLearnerGapsResponse)

        self.create_assignment = UnaryCall(
            route, assignments.CreateAssignmentRequest, assignments.CreateAssignmentResponse, 30
        )
        self.update_assignment = UnaryCall(
            route, assignments.UpdateAssignmentRequest, assignments.UpdateAssignmentResponse, 30
        )
        self.delete_assignment = UnaryCall(
            route, assignments.DeleteAssignmentRequest, assignments.DeleteAssignmentResponse, 30
        )
        self.get_assignment = UnaryCall(route, assignments.GetAssignmentRequest, assignments.GetAssignmentResponse)
        self.list_assignments = UnaryCall(
            route, assignments.ListAssignmentsRequest, assignments.ListAssignmentsResponse
        )
        self.list_grades = UnaryCall(route, assignments.ListGradesRequest, assignments.ListGradesResponse)
        self.list_learner_assignments = UnaryCall(
            route, assignments.ListLearnerAssignmentsRequest, assignments.ListLearnerAssignmentsResponse
        )
        self.get_learner_assignment = UnaryCall(
            route, assignments.GetLearnerAssignmentRequest, assignments.GetLearnerAssignmentResponse
        )
        self.start_attempt = UnaryCall(route, assignments.StartAttemptRequest, assignments.StartAttemptResponse, 30)
        self.get_attempt = UnaryCall(route, assignments.GetAttemptRequest, assignments.GetAttemptResponse)
        self.end_attempt = UnaryCall(route, assignments.EndAttemptRequest, assignments.EndAttemptResponse)

        self.list_deliveries = UnaryCall(route, deliveries.ListDeliveriesRequest, deliveries.ListDeliveriesResponse)
        self.retry_deliveries = UnaryCall(route, deliveries.RetryDeliveriesRequest, deliveries.RetryDeliveriesResponse)
        self.create_webhook = UnaryCall(route, deliveries.CreateWebhookRequest, deliveries.CreateWebhookResponse)
        self.list_webhooks = UnaryCall(route, deliveries.ListWebhooksRequest, deliveries.ListWebhooksResponse)
        self.delete_webhook = UnaryCall(route, deliveries.DeleteWebhookRequest, deliveries.DeleteWebhookResponse)
        self.rotate_webhook_secret = UnaryCall(
            route, deliveries.RotateWebhookSecretRequest, deliveries.RotateWebhookSecretResponse
        )
        self.ping_webhook = UnaryCall(route, deliveries.PingWebhookRequest, deliveries.PingWebhookResponse)

        self.create_registration_url = UnaryCall(
            route, platforms.CreateRegistrationUrlRequest, platforms.CreateRegistrationUrlResponse
        )
        self.create_platform = UnaryCall(route, platforms.CreatePlatformRequest, platforms.CreatePlatformResponse)
        self.update_platform = UnaryCall(route, platforms.UpdatePlatformRequest, platforms.UpdatePlatformResponse)
        self.delete_platform = UnaryCall(route, platforms.DeletePlatformRequest, platforms.DeletePlatformResponse, 60)
        self.list_platforms = UnaryCall(route, platforms.ListPlatformsRequest, platforms.ListPlatformsResponse)
        self.rotate_tool_key = UnaryCall(route, platforms.RotateToolKeyRequest, platforms.RotateToolKeyResponse)
        self.list_platform_courses = UnaryCall(
            route, platforms.ListPlatformCoursesRequest, platforms.ListPlatformCoursesResponse
        )
        self.tie_platform_course = UnaryCall(
            route, platforms.TiePlatformCourseRequest, platforms.TiePlatformCourseResponse
        )
        self.get_platform_course = UnaryCall(
            route, platforms.GetPlatformCourseRequest, platforms.GetPlatformCourseResponse
        )
        self.list_ties = UnaryCall(route, platforms.ListTiesRequest, platforms.ListTiesResponse)
        self.untie_platform_course = UnaryCall(
            route, platforms.UntiePlatformCourseRequest, platforms.UntiePlatformCourseResponse, 60
        )
        self.sync_platform_course = UnaryCall(
            route, platforms.SyncPlatformCourseRequest, platforms.SyncPlatformCourseResponse
        )
        self.create_line_item = UnaryCall(route, platforms.CreateLineItemRequest, platforms.CreateLineItemResponse, 35)
        self.delete_line_item = UnaryCall(route, platforms.DeleteLineItemRequest, platforms.DeleteLineItemResponse)
        self.resend_scores = UnaryCall(route, platforms.ResendScoresRequest, platforms.ResendScoresResponse)
        self.get_tool_keys = UnaryCall(route, platforms.GetToolKeysRequest, platforms.GetToolKeysResponse)
        self.check_registration_url = UnaryCall(
            route, platforms.CheckRegistrationUrlRequest, platforms.CheckRegistrationUrlResponse
        )
        self.register_platform = UnaryCall(
            route, platforms.RegisterPlatformRequest, platforms.RegisterPlatformResponse, 35
        )
        self.start_login = UnaryCall(route, platforms.StartLoginRequest, platforms.StartLoginResponse)
        self.accept_launch = UnaryCall(route, platforms.AcceptLaunchRequest, platforms.AcceptLaunchResponse, 35)
        self.get_launch = UnaryCall(route, platforms.GetLaunchRequest, platforms.GetLaunchResponse)
        self.tie_launch = UnaryCall(route, platforms.TieLaunchRequest, platforms.TieLaunchResponse)
        self.get_link = UnaryCall(route, platforms.GetLinkRequest, platforms.GetLinkResponse)
        self.link_assignment = UnaryCall(route, platforms.LinkAssignmentRequest, platforms.LinkAssignmentResponse)

        self.get_visit = UnaryCall(route, visits.GetVisitRequest, visits.GetVisitResponse)
        self.end_visit = UnaryCall(route, visits.EndVisitRequest, visits.EndVisitResponse)
        self.end_sign_in = UnaryCall(route, visits.EndSignInRequest, visits.EndSignInResponse)
        self.check_sign_in = UnaryCall(route, visits.CheckSignInRequest, visits.CheckSignInResponse)

        self._archives = {service: ArchiveClient(route_to(service)) for service in SERVICES}

    def archive(self, service: str) -> ArchiveClient:
        """Return the archive calls of the named service."""
        return self._archives[service]

    async def close(self) -> None:
        """Close the connections, and cancel any calls in progress."""
        for channel in self._channels.values():
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _open_channel(self, replicas: tuple[str, ...], credentials: grpc.ChannelCredentials | None) -> grpc.aio.Channel:
        options = [*_OPTIONS, *(("grpc.default_authority", first) for first in replicas[:1])]
        if credentials is None:
            return grpc.aio.insecure_channel(grpc_target(replicas), options)
        return grpc.aio.secure_channel(grpc_target(replicas), credentials, options)


def _credentials(tls: bool | str | Path) -> grpc.ChannelCredentials | None:
    if isinstance(tls, bool):
        return grpc.ssl_channel_credentials() if tls else None
    try:
        authorities = Path(tls).read_bytes()
    except OSError as error:
        raise InputError(f"The certificates in {tls} cannot be read: {error.strerror}.") from None
    if b"-----BEGIN CERTIFICATE-----" not in authorities:
        raise InputError(f"{tls} holds no certificate in PEM.")
    return grpc.ssl_channel_credentials(authorities)


def _key_provider(key: str | Callable[[], str | None] | None) -> Callable[[], str | None]:
    """Return a function that gives the current key, and raises InputError if that is malformed."""

    def current() -> str | None:
        if (text := key() if callable(key) else key or None) is None:
            return None
        if not _KEY.fullmatch(text := text.strip()):
            raise InputError("The API key is malformed. Copy it again, with nothing around it.")
        return text

    return current
