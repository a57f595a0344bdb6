"""A class on one server process: how long users wait, and whether memory comes back.

Thirty browsers would measure this machine's cores, not the server. So at most one user is in
Chromium. Each other is a websocket that speaks Bokeh's protocol, moves ε and waits for the answer.
"""

import asyncio
import itertools
import json
import random
import re
import threading
import time
import uuid
from collections.abc import Iterator
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from tests.browser import launch, running

from .dashboard import open_page, press_to_paint
from .measuring import print_table

USERS, SECONDS, INTERVAL = 30, 15, 0.5
SECONDS_TO_FREE = 48  # Bokeh drops a page up to 32 s after it closes, and Panel collects it later
LONG_JOB = "view=decisions&decisions.topic=experiment"


class User:
    async def join(self, url: str, query: str) -> "User":
        page = await AsyncHTTPClient().fetch(f"{url}/?{query}", request_timeout=120)
        token = re.findall(r'"token":\s*"([^"]+)"', page.body.decode())[0]
        address = url.replace("http", "ws") + "/ws"
        self.socket = await websocket_connect(address, subprotocols=["bokeh", token])
        radii = [str(thousandths / 1000) for thousandths in range(101, 300, 2)]
        self.radii = itertools.cycle(random.sample(radii, len(radii)))
        self.socket.protocol.set_nodelay(True)  # as browsers do
        await self._receive("ACK")
        await self._send("PULL-DOC-REQ", {})
        document = json.loads(await self._receive("PULL-DOC-REPLY"))
        self.slider = next(_controls(document, "Radius ε"))
        ready = {"type": "event", "name": "document_ready", "values": {"type": "map"}}
        await self._patch({"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": ready})
        return self

    async def slide(self, seconds: float) -> list[float]:
        """Milliseconds from each change of ε to the message that shows it."""
        await asyncio.sleep(random.uniform(0, INTERVAL))
        waits, end = [], time.monotonic() + seconds
        while (start := time.monotonic()) < end:
            eps = next(self.radii)
            model = {"id": self.slider}
            await self._patch({"kind": "ModelChanged", "model": model, "attr": "value", "new": eps})
            while f"= {eps}<" not in await self._receive("PATCH-DOC"):
                pass
            waits.append(1000 * (time.monotonic() - start))
            await asyncio.sleep(start + INTERVAL * random.uniform(0.8, 1.2) - time.monotonic())
        return waits

    async def _patch(self, event: dict[str, Any]) -> None:
        await self._send("PATCH-DOC", {"events": [event]})

    async def _send(self, kind: str, content: dict[str, Any]) -> None:
        for part in ({"msgid": uuid.uuid4().hex, "msgtype": kind}, {}, content):
            await self.socket.write_message(json.dumps(part))

    async def _receive(self, kind: str) -> str:
        while True:
            header, _, content = [await self.socket.read_message() for _ in range(3)]
            envelope = json.loads(header)
            for _ in range(2 * envelope.get("num_buffers", 0)):
                await self.socket.read_message()
            if envelope["msgtype"] == kind:
                return content


def _controls(node: Any, label: str) -> Iterator[str]:
    if isinstance(node, dict) and node.get("attributes", {}).get("label") == label:
        yield node["id"]
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _controls(child, label)


def watch_in_browser(url: str, ready: threading.Event, start: threading.Event) -> list[float]:
    """Milliseconds from key press to paint, for one user in Chromium."""
    with sync_playwright() as playwright:
        page, _ = open_page(launch(playwright), url)
        ready.set()
        start.wait()
        waits, end = [], time.monotonic() + SECONDS - 3
        while time.monotonic() < end:
            waits += press_to_paint(page, page.get_by_label("Radius ε", exact=True))
        return waits


async def lesson(url: str, data: str, sockets: int, bystander: str = "") -> tuple[float, float]:
    """95th percentile waits: to paint for one user in Chromium, and to the answer for the rest."""
    users = [await User().join(url, f"data={data}") for _ in range(sockets)]
    await asyncio.gather(*(user.slide(2) for user in users))
    ready, start = threading.Event(), threading.Event()
    watching = asyncio.create_task(
        asyncio.to_thread(watch_in_browser, f"{url}/?data={data}", ready, start)
    )
    await asyncio.to_thread(ready.wait)
    others = [await User().join(url, bystander)] if bystander else []
    start.set()
    answers = await asyncio.gather(*(user.slide(SECONDS) for user in users))
    paints = await watching
    for user in users + others:
        user.socket.close()
    return np.percentile(paints, 95), np.percentile(np.concatenate(answers or [[0]]), 95)


async def answer_alone(url: str, data: str) -> float:
    user = await User().join(url, f"data={data}")
    await user.slide(1)
    waits = await user.slide(SECONDS)
    user.socket.close()
    return np.percentile(waits, 95)


async def main() -> None:
    with running("-m", "wdro_explorer", "--port", "{port}", "--no-browser") as server:
        url, rows = server.url, []

        async def settled_megabytes() -> str:
            await asyncio.sleep(SECONDS_TO_FREE)
            return f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f}"

        alone = {
            data: ((await lesson(url, data, 0))[0], await answer_alone(url, data))
            for data in ("clouds", "crowd")
        }
        memory = [await settled_megabytes()]
        for data, (paint_alone, answered_alone) in alone.items():
            paint, answered = await lesson(url, data, USERS - 1)
            rows.append((f"{USERS} users on `{data}`, to paint", paint, paint_alone))
            rows.append(("The same, to the server's answer", answered, answered_alone))
            memory.append(await settled_megabytes())
        beside, _ = await lesson(url, "crowd", 0, LONG_JOB)
        rows.append(("One user on `crowd` beside a long job, to paint", beside, alone["crowd"][0]))
    print_table(
        ("95th percentile wait", "ms", "One user alone, ms", "Ratio"),
        ((name, f"{a:.0f}", f"{b:.0f}", f"{a / b:.2f}") for name, a, b in rows),
    )
    print("\nMB before the classes, and after each had left:", ", ".join(memory))


if __name__ == "__main__":
    asyncio.run(main())
