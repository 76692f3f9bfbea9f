"""The calls about members, their groups and the gradebook."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

from sqlalchemy import Connection

from stepwell.errors import InputError
from stepwell.limits import BATCH, ID_LENGTH, PAGE_SIZE, check_id, check_range
from stepwell.runtime.db.store import Transaction
from stepwell.runtime.transport.idempotency import apply_once, saved_reply
from stepwell.v1 import classes_pb2 as classes
from stepwell.v1.psychometrics_pb2 import GetCourseRequest, ListLearnersRequest
from stepwell_classroom.classes import listing, terms
from stepwell_classroom.classes.gradebook import gradebook_page
from stepwell_classroom.classes.groups import rename_group
from stepwell_classroom.classes.links import read_links
from stepwell_classroom.classes.mastery_order import MasteryOrder
from stepwell_classroom.classes.member_rows import lock_term, member_rows
from stepwell_classroom.classes.members import enrol, one_line, require_members, save_members, tidy_member
from stepwell_classroom.context import Context

_MEMBERS_AT_ONCE = 200


class ClassCalls:
    def __init__(self, context: Context, order: MasteryOrder) -> None:
        self._store, self._client = context.store, context.client
        self._order = order

    async def add_members(self, request: classes.AddMembersRequest) -> classes.AddMembersResponse:
        """Add the members in short transactions. A retry after a crash adds the rest, and counts only those."""
        course, reply = request.course, classes.AddMembersResponse()
        check_range("number of members", len(request.members), 0, BATCH)
        given = _distinct([_checked(one.learner, one.name, one.groups, one.left) for one in request.members])
        await self._client.get_course(GetCourseRequest(course=course))
        if (saved := await saved_reply(self._store, request, classes.AddMembersResponse)) is not None:
            return saved
        term_id = await self._store.read(lambda c: terms.resolve_term(c, course, request.term_id))

        async def add(members: Sequence[classes.Member]) -> None:
            for start in range(0, len(members), _MEMBERS_AT_ONCE):
                some = partial(enrol, course=course, term_id=term_id, members=members[start : start + _MEMBERS_AT_ONCE])
                added, changed = await self._store.write_in_turn(some)
                reply.added += added
                reply.changed += changed

        await add(given)
        if request.from_log:
            async for learners in self._learners_in_log(course):
                among = None if request.only_newcomers else term_id
                await add(await self._store.read(partial(_not_yet_members, course, among, learners)))
        self._order.marked.fire()
        return await apply_once(self._store, request, classes.AddMembersResponse, lambda _: reply)

    async def _learners_in_log(self, course: str) -> AsyncIterator[list[str]]:
        request = ListLearnersRequest(course=course, page_size=PAGE_SIZE)
        while True:
            page = await self._client.list_learners(request)
            yield [learner.id for learner in page.learners]
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def update_member(self, request: classes.UpdateMemberRequest) -> classes.UpdateMemberResponse:
        def update(transaction: Transaction) -> classes.UpdateMemberResponse:
            term_id, (known,) = _locked_members(transaction, request.course, request.term_id, [request.learner])
            member = _checked(request.learner, request.name, request.groups, known.left)
            save_members(transaction, request.course, term_id, [member])
            return classes.UpdateMemberResponse(member=member)

        return await apply_once(self._store, request, classes.UpdateMemberResponse, update, request.learner)

    async def edit_members(self, request: classes.EditMembersRequest) -> classes.EditMembersResponse:
        check_range("number of learners", len(request.learners), 1, BATCH)
        for learner in request.learners:
            check_id("learner", learner)
        if not (request.HasField("left") or one_line(request.join_group + request.leave_group)):
            raise InputError("Name a group for the learners to join or to leave, or say whether they have left.")

        def edited(member: classes.Member) -> classes.Member:
            groups = {*member.groups, request.join_group} - {one_line(request.leave_group)}
            left = request.left if request.HasField("left") else member.left
            return tidy_member(member.learner, member.name, groups, left)

        def edit(transaction: Transaction) -> classes.EditMembersResponse:
            term_id, known = _locked_members(transaction, request.course, request.term_id, request.learners)
            changed = [new for member in known if (new := edited(member)) != member]
            save_members(transaction, request.course, term_id, changed)
            return classes.EditMembersResponse(changed=len(changed))

        return await apply_once(self._store, request, classes.EditMembersResponse, edit)

    async def get_member(self, request: classes.GetMemberRequest) -> classes.GetMemberResponse:
        def read(connection: Connection) -> classes.GetMemberResponse:
            term_id = terms.resolve_term(connection, request.course, request.term_id)
            (member,) = require_members(connection, request.course, term_id, [request.learner])
            links = read_links(connection, request.course, term_id, [member])
            return classes.GetMemberResponse(member=member, link=links[0].path if links else "")

        return await self._store.read(read)

    async def list_members(self, request: classes.ListMembersRequest) -> classes.ListMembersResponse:
        await self._client.get_course(GetCourseRequest(course=request.course))
        return await self._store.read(partial(listing.list_members, request))

    async def list_groups(self, request: classes.ListGroupsRequest) -> classes.ListGroupsResponse:
        await self._client.get_course(GetCourseRequest(course=request.course))
        return await self._store.read(partial(listing.list_groups, request))

    async def rename_group(self, request: classes.RenameGroupRequest) -> classes.RenameGroupResponse:
        def rename(transaction: Transaction) -> classes.RenameGroupResponse:
            term_id = terms.resolve_term(transaction.connection, request.course, request.term_id)
            rename_group(transaction, request.course, term_id, request.group, name)
            return classes.RenameGroupResponse(name=name)

        check_id("group", request.group)
        if not (name := one_line(request.name)):
            raise InputError("Give the group a name.")
        return await apply_once(self._store, request, classes.RenameGroupResponse, rename)

    async def find_names(self, request: classes.FindNamesRequest) -> classes.FindNamesResponse:
        await self._client.get_course(GetCourseRequest(course=request.course))
        return await self._store.read(partial(listing.find_names, request))

    async def get_gradebook(self, request: classes.GetGradebookRequest) -> classes.GetGradebookResponse:
        await self._client.get_course(GetCourseRequest(course=request.course))
        return await self._store.read(partial(gradebook_page, request))


def _checked(learner: str, name: str, groups: Sequence[str], left: bool) -> classes.Member:
    if len(name) > ID_LENGTH:
        raise InputError(f"The name of {learner[:50]!r} has {len(name):,} characters. The limit is {ID_LENGTH}.")
    return tidy_member(learner, name, groups, left)


def _distinct(members: Sequence[classes.Member]) -> list[classes.Member]:
    """Return each learner once, in all the groups that they are listed with."""
    found: dict[str, classes.Member] = {}
    for one in members:
        if first := found.get(one.learner):
            one = tidy_member(one.learner, one.name or first.name, [*first.groups, *one.groups], one.left)
        found[one.learner] = one
    return list(found.values())


def _not_yet_members(
    course: str, term_id: str | None, learners: list[str], connection: Connection
) -> list[classes.Member]:
    """Return the learners who are not members of this term, or with none, of any."""
    known = {row.learner for row in member_rows(connection, course, term_id, learners)}
    return [classes.Member(learner=learner) for learner in learners if learner not in known]


def _locked_members(
    transaction: Transaction, course: str, term_id: str, learners: Sequence[str]
) -> tuple[str, list[classes.Member]]:
    term_id = terms.resolve_term(transaction.connection, course, term_id)
    lock_term(transaction, course, term_id)
    return term_id, require_members(transaction.connection, course, term_id, learners)
