"""The component catalog, and the base components as it shows them."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("section", ["lobby", "shelf", "table", "generic", "story-graph"])
def test_each_section_draws_accessibly_with_no_service(catalog, axe, section):
    page = catalog(section)
    expect(page.locator(".example > div:empty")).to_have_count(0)
    assert axe(page) == []


def test_the_base_components_are_accessible_and_work_by_keyboard(catalog, axe):
    page = catalog("base")
    assert axe(page) == []
    page.get_by_role("tab", name="Quay").press("ArrowLeft")
    expect(page.get_by_role("tab", name="Yard", selected=True)).to_be_focused()
    expect(page.get_by_role("tabpanel")).to_have_text("This is the Yard.")
    page.get_by_role("button", name="Ask").press("Enter")
    expect(page.get_by_role("dialog", name="Cast off?").get_by_role("button", name="Cast off")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Ask")).to_be_focused()


def test_rendering_again_keeps_focus_and_typing_and_takes_the_new_listeners(catalog):
    found = catalog("base").evaluate("""async () => {
        const { h, render } = await import("./ui/dom.js");
        const box = document.body.appendChild(h("div")), heard = [];
        const draw = (keys) => render(box, keys.map((key) =>
            h("input", { key, name: key, value: "", onclick: () => heard.push(keys.join("")) })), "<b>");
        draw(["a", "b", "c"]);
        const b = box.children[1];
        b.focus();
        b.value = "typed";
        draw(["d", "b", "e"]);
        b.click();
        const names = [...box.children].map((each) => each.name);
        return [names, document.activeElement === b, b.value, heard, box.innerText];
    }""")
    assert found == [["d", "b", "e"], True, "typed", ["dbe"], "<b>"]


def test_an_input_methods_enter_submits_no_form_and_a_plain_enter_does(catalog):
    page = catalog("base")
    page.evaluate("""async () => {
        const [{ h }, { form }] = await Promise.all([import("./ui/dom.js"), import("./ui/controls.js")]);
        window.sent = [];
        document.body.append(form({}, ({ word }) => sent.push(word), h("input", { name: "word", title: "Word" })));
    }""")
    page.get_by_title("Word").fill("にほ")
    devtools = page.context.new_cdp_session(page)
    enter = {"type": "keyDown", "key": "Enter", "code": "Enter", "text": "\r"}
    devtools.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})  # As Safari sends it.
    devtools.send("Input.imeSetComposition", {"text": "ん", "selectionStart": 1, "selectionEnd": 1})
    devtools.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
    devtools.send("Input.insertText", {"text": "ん"})
    assert page.evaluate("sent") == []
    page.keyboard.press("Enter")
    assert page.evaluate("sent") == ["にほん"]


def test_the_checks_on_a_page_can_fail(catalog, tabs, axe):
    page = catalog("base")
    with page.expect_console_message():
        page.evaluate("document.body.setAttribute('style', 'color: red')")
    page.evaluate("document.querySelector('main').replaceChildren(document.createElement('button'))")
    assert "button-name" in axe(page)[0]
    assert "Content Security Policy" in tabs.trouble.pop()
