from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.browser import overflow
from tests.support.gateway import new_course
from tests.support.receiver import receiver  # noqa: F401


def test_a_manager_adds_tests_resends_rotates_and_deletes_a_webhook(http, page, receiver):  # noqa: F811
    def press(name):
        page.get_by_role("button", name=name).click()

    page.goto(new_course(http).removeprefix("/v1"))
    page.get_by_role("link", name="Webhooks").click()
    page.get_by_label("Address").fill("ftp://127.0.0.1/")
    page.get_by_label("Description").fill("<b>Records</b>")
    page.get_by_label("finding.raised").uncheck()
    press("Add the webhook")
    expect(page.get_by_role("alert")).to_contain_text("must be a whole one")
    page.get_by_label("Address").fill(receiver.url)
    press("Add the webhook")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Records</b>")
    expect(page.locator("main")).not_to_contain_text("finding.raised")
    secret = page.get_by_label("Secret", exact=True).input_value()

    receiver.status = 500
    press("Send a test event")
    expect(page.get_by_role("alert")).to_contain_text("answered 500")
    assert secret not in page.content()
    headers, body = receiver.requests[0]
    assert Webhook(secret).verify(body, headers)["type"] == "webhook.test"

    webhook, receiver.status = page.url, 200
    page.get_by_role("link", name="See all").click()
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.get_by_role("table")).to_contain_text("Failed")
    assert not overflow(page)
    press("Send again")
    expect(page.get_by_role("status")).to_contain_text("sent again: 1")

    page.goto(webhook)
    press("Make a new secret")
    expect(page.get_by_label("Secret", exact=True)).not_to_have_value(secret)
    assert not overflow(page)
    page.get_by_role("link", name="Delete the webhook").click()
    press("Delete the webhook")
    expect(page.get_by_role("heading", name="No webhook yet")).to_be_visible()
