"""The page and the API route of each declared read and action."""

import inspect
import time
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool

from portfolio.errors import InputError, RebalancerError
from portfolio.service.access.users import User
from rebalancer.web import actions, forms, reads  # noqa: F401  Importing them declares them.
from rebalancer.web.access import current_user, needing, site_of
from rebalancer.web.declarations import ACTIONS, READS, Action, Read
from rebalancer.web.rendering import Problem, page, problem_of, status_of
from rebalancer.web.work import State, Submission, Work

# How long an answer waits for work in the background, before it says that the work goes on.
_PAGE_SECONDS, _ACTION_SECONDS, _API_SECONDS = 0.1, 1.0, 20.0
_REFRESH = {"Refresh": "1"}
_ERRORS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem}, 503: {"model": Problem}}
Effect = TypeVar("Effect")


@dataclass(frozen=True)
class Progress(Generic[Effect]):
    """Once `state` is ready, `result` is what the action would do. Once it is done, it is what it did."""

    id: str
    state: State
    step: str | None
    result: Effect | None


@cache
def routers() -> tuple[APIRouter, APIRouter]:
    """The pages and the API. They stay apart, since FastAPI builds every route anew at each inclusion."""
    closed = [Depends(current_user)]
    pages = APIRouter(include_in_schema=False, dependencies=closed)
    api = APIRouter(prefix="/api", dependencies=closed, responses=_ERRORS)
    pages.get("/")(lambda: RedirectResponse("/overview", 303))
    for declared in READS:
        _add_read(pages, api, declared)
    for action in ACTIONS.values():
        _add_action_pages(pages, action)
        _add_action_api(api, action)
    return pages, api


def _add_read(pages: APIRouter, api: APIRouter, declared: Read) -> None:
    function = declared.function
    name, result_type = function.__name__, get_type_hints(function)["return"]

    def answer(request: Request, arguments: dict[str, Any], seconds: float) -> tuple[Any, float | None]:
        """The result, or else for how long it has been worked on."""
        compute = partial(function, site_of(request), **arguments)
        try:
            if not declared.slow:
                return compute(), None
            future, started = _work(request).read((name, *arguments.items()), compute)
            return (
                (future.result(), None)
                if wait([future], seconds).done
                else (None, time.monotonic() - started)
            )
        except InputError as error:
            # With no query, only the path can be wrong.
            if request.path_params and not request.query_params and not declared.slow:
                raise HTTPException(404, str(error)) from error
            raise

    def as_page(request: Request, **arguments: Any) -> Response:
        try:
            result, waited = answer(request, arguments, _PAGE_SECONDS)
        except RebalancerError as error:
            if not declared.slow:
                raise
            # Its page keeps its form, in which other dates can be tried.
            return page(
                request,
                f"reads/{name}",
                status_of(error),
                result=None,
                problem=problem_of(error),
                **arguments,
            )
        if waited is not None:
            return page(
                request, "working", 202, _REFRESH, step="Working it out from the prices", seconds=waited
            )
        return page(request, f"reads/{name}", result=result, **arguments)

    def as_json(request: Request, **arguments: Any) -> Response:
        result, waited = answer(request, arguments, _API_SECONDS)
        return _json(result_type, result) if waited is None else Response(None, 202, {"Retry-After": "1"})

    pages.get(declared.path)(_taking_arguments_of(function, as_page))
    api.get(
        declared.path,
        operation_id=name,
        summary=name.replace("_", " ").capitalize(),
        description=inspect.getdoc(function),
        response_model=result_type,
        responses={202: {"description": "It is still being worked out. Ask again."}} if declared.slow else {},
        tags=["Reads"],
    )(_taking_arguments_of(function, as_json))


def _taking_arguments_of(function: Callable[..., Any], endpoint: Any) -> Any:
    """FastAPI reads a route's parameters from its signature."""
    request, (_, *arguments) = (
        inspect.signature(endpoint).parameters["request"],
        inspect.signature(function).parameters.values(),
    )
    endpoint.__signature__ = inspect.Signature([request, *arguments])
    return endpoint


def _add_action_pages(pages: APIRouter, action: type[Action]) -> None:
    path, inputs = f"/actions/{action.name}", forms.inputs_of(action)
    allowed, own = needing(action.role), _own_submission(action)

    def form_page(
        request: Request, values: Any, status: int = 200, problem: Problem | None = None
    ) -> Response:
        return page(request, "action", status, action=action, inputs=inputs, values=values, problem=problem)

    @pages.get(path)
    def form(request: Request, _: Annotated[User, allowed]) -> Response:
        return form_page(request, dict(request.query_params))

    @pages.post(path)
    async def send(request: Request, user: Annotated[User, allowed]) -> Response:
        async with request.form(max_files=1, max_fields=len(inputs)) as sent:
            values = await forms.values_of(sent)
        try:
            submission = _work(request).submit(action.model_validate(values), user)
        except ValidationError as error:
            message = forms.in_words(error.errors(), {each.name: each.label for each in inputs})
            return await run_in_threadpool(form_page, request, values, 400, Problem(message))
        except InputError as error:
            return await run_in_threadpool(form_page, request, values, 400, problem_of(error))
        return RedirectResponse(f"{path}/{submission.id}", 303)

    @pages.get(path + "/{submission_id}")
    def look(request: Request, submission: Annotated[Submission, own], edit: bool = False) -> Response:
        seen = submission.after_waiting(_ACTION_SECONDS)
        if seen.is_busy:
            waited = time.monotonic() - seen.started
            return page(request, "working", 202, _REFRESH, step=seen.step, seconds=waited, action=seen.action)
        if seen.error is not None or edit:
            values = seen.action.model_dump(mode="json", exclude={"file"}, exclude_none=True)
            if seen.error is None:
                return form_page(request, values)
            return form_page(request, values, status_of(seen.error), problem_of(seen.error))
        shown = {"action": seen.action, "result": seen.result, "is_done": seen.state == State.DONE}
        return page(request, f"effects/{action.effect}", address=f"{path}/{seen.id}", **shown)

    @pages.post(path + "/{submission_id}/confirm")
    def confirm(request: Request, submission: Annotated[Submission, own]) -> Response:
        _work(request).confirm(submission)
        return RedirectResponse(f"{path}/{submission.id}", 303)

    @pages.get(path + "/{submission_id}/file")
    def download(submission: Annotated[Submission, own]) -> Response:
        return _as_download(submission)


def _as_download(submission: Submission) -> Response:
    if submission.state != State.DONE or (file := submission.action.file_of(submission.result)) is None:
        raise HTTPException(404, "There is no file, or not until the action is confirmed.")
    name, text = file
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text, media_type="text/csv", headers=headers)


def _add_action_api(api: APIRouter, action: type[Action]) -> None:
    path, name = f"/actions/{action.name}", action.name.replace("-", "_")
    allowed, own = needing(action.role), _own_submission(action)
    shape: Any = Progress[get_type_hints(action.perform)["return"]]  # type: ignore[misc]
    route = partial(api.api_route, response_model=shape, responses={202: {"model": shape}}, tags=["Actions"])

    def progress(submission: Submission) -> Response:
        seen = submission.after_waiting(_API_SECONDS)
        if seen.is_busy:
            return _json(shape, Progress(seen.id, seen.state, seen.step, None), 202)
        if seen.error is not None:
            raise seen.error
        return _json(shape, Progress(seen.id, seen.state, None, seen.result))

    @route(path, methods=["POST"], operation_id=name, summary=action.title, description=action.__doc__)
    def send(request: Request, user: Annotated[User, allowed], body: action) -> Response:  # type: ignore[valid-type]
        return progress(_work(request).submit(body, user))

    @route(path + "/{submission_id}", methods=["GET"], operation_id=f"follow_{name}", summary="Follow it")
    def look(submission: Annotated[Submission, own]) -> Response:
        return progress(submission)

    def confirm(request: Request, submission: Annotated[Submission, own]) -> Response:
        """Carry out what was shown. Asking again changes nothing, and gives the same answer."""
        _work(request).confirm(submission)
        return progress(submission)

    if action.changes:
        route(path + "/{submission_id}/confirm", methods=["POST"], operation_id=f"confirm_{name}")(confirm)


def _own_submission(action: type[Action]) -> Any:
    def find(request: Request, user: Annotated[User, needing(action.role)], submission_id: str) -> Submission:
        return _work(request).find(action, submission_id, user)

    return Depends(find)


def _work(request: Request) -> Work:
    return request.app.state.work


def _json(shape: Any, value: Any, status: int = 200) -> Response:
    return Response(_adapter(shape).dump_json(value), status, media_type="application/json")


_adapter = cache(TypeAdapter)
