"""Drives headless Chromium over a page, as a user would."""

import os
import shutil

import pytest

FLAGS = ["--headless", "--disable-gpu", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
FLAGS += ["--no-sandbox"] * (os.geteuid() == 0)  # as root it does not start otherwise


class Browser:
    def __init__(self):
        self.selenium = pytest.importorskip("selenium.webdriver")
        if not shutil.which("chromedriver"):
            pytest.skip("there is no ChromeDriver")
        options = self.selenium.ChromeOptions()
        for flag in FLAGS:
            options.add_argument(flag)
        service = self.selenium.chrome.service.Service(shutil.which("chromedriver"))
        self.driver = self.selenium.Chrome(service=service, options=options)

    def open(self, path, fragment="", width=1200, scheme="light", scripts=True):
        emulate = self.driver.execute_cdp_cmd
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        emulate("Emulation.setDeviceMetricsOverride", screen)
        feature = {"name": "prefers-color-scheme", "value": scheme}
        emulate("Emulation.setEmulatedMedia", {"features": [feature]})
        emulate("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + fragment)

    def complaints(self):
        """Errors of the script, and what the page's policy has blocked, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def settle(self):
        """Waits for the events that follow a click."""
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def texts(self, selector):
        """What is to be seen of each element, on one line."""
        visible = "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        texts = self.evaluate(f"{visible}.map(e => e.innerText ?? e.textContent)", selector)
        return [" ".join(text.split()) for text in texts]

    def text(self, selector="body"):
        return self.texts(selector)[0]

    def find(self, selector, text=""):
        """The first such element that has the text, scrolled into view."""
        found = self.evaluate(
            "[...document.querySelectorAll(arguments[0])]"
            ".find(e => e.textContent.includes(arguments[1]))",
            selector,
            text,
        )
        assert found, f"there is no {selector} with '{text}'"
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", found)
        return found

    def click(self, selector, text=""):
        self.find(selector, text).click()
        self.settle()

    def press(self, *keys):
        """Each is a text to type, or the name of a key, such as ENTER."""
        keys = [getattr(self.selenium.Keys, key) if key.isupper() else key for key in keys]
        self.selenium.ActionChains(self.driver, duration=0).send_keys(*keys).perform()
        self.settle()

    def point(self, selector, start, end=None):
        """Moves to a share of the element's width, and drags from there to another."""
        element = self.find(selector)
        actions = self.selenium.ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(element, (start - 0.5) * element.size["width"], 0)
        if end:
            actions.click_and_hold().move_by_offset((end - start) * element.size["width"], 0)
            actions.release()
        actions.perform()
