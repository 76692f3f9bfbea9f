"""The gRPC calls of CatService."""

from functools import partial

from stepwell.cat.selectors.registry import SELECTORS, is_trainable
from stepwell.errors import InputError
from stepwell.limits import BATCH, check_id, check_range
from stepwell.runtime.courses.cache import CourseCache
from stepwell.runtime.db.store import Store, now
from stepwell.runtime.jobs.training import TrainingJobs
from stepwell.runtime.methods import list_methods
from stepwell.runtime.sessions.session_store import SessionChange
from stepwell.v1 import cat_pb2 as cat
from stepwell_cat_selector import seen_items
from stepwell_cat_selector.lifecycle import CatLifecycle, check_settings
from stepwell_cat_selector.rescoring.queue import rescorings_page
from stepwell_cat_selector.sections import SectionStore
from stepwell_cat_selector.session import CatSession, public_view
from stepwell_cat_selector.session_loader import CatSessionLoader
from stepwell_cat_selector.settings import merge_with_section, with_defaults


class CatServicer:
    def __init__(
        self,
        store: Store,
        courses: CourseCache,
        training: TrainingJobs,
        loader: CatSessionLoader,
        lifecycle: CatLifecycle,
    ) -> None:
        self._store = store
        self._courses = courses
        self._training = training
        self._loader = loader
        self._lifecycle = lifecycle
        self._tests = lifecycle.tests
        self._sections = SectionStore(store)

    async def start_test(self, request: cat.StartTestRequest) -> cat.StartTestResponse:
        async def step() -> SessionChange[cat.StartTestResponse]:
            given = request.settings
            if request.section_id:
                section = await self._sections.get(request.course, request.section_id)
                given = merge_with_section(section.settings, given)
            test = cat.Test(course=request.course, learner=request.learner, settings=with_defaults(given))
            test.section_id = request.section_id
            return await self._lifecycle.start(test)

        return await self._tests.change(request, cat.StartTestResponse, step)

    async def answer_test(self, request: cat.AnswerTestRequest) -> cat.AnswerTestResponse:
        return await self._lifecycle.answer(request)

    async def get_test(self, request: cat.GetTestRequest) -> cat.GetTestResponse:
        test = await self._tests.get(request.course, request.test_id)
        return cat.GetTestResponse(test=await self._current_view(test))

    async def list_tests(self, request: cat.ListTestsRequest) -> cat.ListTestsResponse:
        tests, token = await self._tests.page(request)
        if not tests:
            await self._courses.current(request.course)
        return cat.ListTestsResponse(tests=[await self._current_view(test) for test in tests], next_page_token=token)

    async def list_rescorings(self, request: cat.ListRescoringsRequest) -> cat.ListRescoringsResponse:
        (await self._courses.current(request.course)).item(request.item)
        return await self._store.read(partial(rescorings_page, request))

    async def end_test(self, request: cat.EndTestRequest) -> cat.EndTestResponse:
        return await self._lifecycle.end(request)

    async def list_open_items(self, request: cat.ListOpenItemsRequest) -> cat.ListOpenItemsResponse:
        check_range("number of items in showing", len(request.showing), 0, BATCH)
        for item in request.showing:
            check_id("item in showing", item)
        who = request.course, request.learner
        tests = await self._tests.of_learner(*who, only_open=True)
        if tests and (unnoted := set(request.showing) - seen_items.open_items(tests)):
            await self._store.write(lambda transaction: seen_items.record_shown(transaction, *who, unnoted))
            # A test may have asked one of them in the meantime.
            tests = await self._tests.of_learner(*who, only_open=True)
        current = [await self._lifecycle.current(test) for test in tests]
        return cat.ListOpenItemsResponse(items=sorted(seen_items.open_items(current)))

    async def set_extra_time(self, request: cat.SetExtraTimeRequest) -> cat.SetExtraTimeResponse:
        checked = now()
        await self._courses.current(request.course)
        return await self._lifecycle.time_limits.set_extra_time(request, checked)

    async def get_extra_time(self, request: cat.GetExtraTimeRequest) -> cat.GetExtraTimeResponse:
        await self._courses.current(request.course)
        extra = await self._lifecycle.time_limits.extra_time((request.course, request.learner))
        return cat.GetExtraTimeResponse(extra_time=extra)

    async def move_deadline(self, request: cat.MoveDeadlineRequest) -> cat.MoveDeadlineResponse:
        test = await self._tests.get(request.course, request.test_id)
        return await self._lifecycle.time_limits.move_deadline(request, test)

    async def list_selectors(self, _: cat.ListSelectorsRequest) -> cat.ListSelectorsResponse:
        return cat.ListSelectorsResponse(selectors=await list_methods(SELECTORS))

    async def train_selector(self, request: cat.TrainSelectorRequest) -> cat.TrainSelectorResponse:
        if not is_trainable(request.selector):
            raise InputError(f"The selector {request.selector!r} learns nothing, and is ready as it is.")
        return await self._training.train_and_wait(request, request.selector, cat.TrainSelectorResponse)

    async def create_section(self, request: cat.CreateSectionRequest) -> cat.CreateSectionResponse:
        checked = now()
        await check_settings(await self._preview_session(request.course, request.settings))
        return await self._sections.create(request, checked)

    async def get_section(self, request: cat.GetSectionRequest) -> cat.GetSectionResponse:
        section = await self._sections.get(request.course, request.section_id)
        items = (await self._preview_session(section.course, section.settings)).pool if request.list_items else None
        return cat.GetSectionResponse(section=section, items=items)

    async def delete_section(self, request: cat.DeleteSectionRequest) -> cat.DeleteSectionResponse:
        return await self._sections.delete(request)

    async def check_test_settings(self, request: cat.CheckTestSettingsRequest) -> cat.CheckTestSettingsResponse:
        await check_settings(session := await self._preview_session(request.course, request.settings))
        return cat.CheckTestSettingsResponse(pool_size=len(session.pool))

    async def _preview_session(self, course: str, given: cat.TestSettings) -> CatSession:
        return await self._loader.create(cat.Test(course=course, settings=with_defaults(given)))

    async def _current_view(self, test: cat.Test) -> cat.Test:
        return public_view(await self._lifecycle.current(test))
