"""A cohort's report: as a page of the console, with links onward, or as a file that needs no Stepwell."""

from urllib.parse import quote

from fastapi.responses import HTMLResponse

from stepwell.v1.evaluator_pb2 import GetReportResponse
from stepwell_gateway.console.page_context import PageContext
from stepwell_gateway.console.rendering.environment import fill, frame_ancestors
from stepwell_gateway.report_page import report_page

# A report has its styles and its charts inside it, and can run no script. Its links need the origin's cookie.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox allow-same-origin allow-downloads; "
    "frame-ancestors "
)


def report_in_console(ctx: PageContext, report: GetReportResponse, name: str, baseline: str) -> HTMLResponse:
    links = fill("cohorts/report_bar.html", {"ctx": ctx, "name": name, "baseline": baseline})
    headers = {"Content-Security-Policy": _POLICY + frame_ancestors.get(), "Referrer-Policy": "same-origin"}
    return HTMLResponse(report.html.replace("<body>", f"<body>\n{links}", 1), headers=headers)


def report_download(report: GetReportResponse, name: str) -> HTMLResponse:
    response = report_page(report)
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(name, safe='')}-report.html"
    return response
