"""A class on one server process: how long users wait, and whether memory comes back.

Thirty browsers would measure this machine's cores, not the server. So each user here is a
websocket that speaks Bokeh's protocol: it moves ε and waits for the new picture's data.
"""

import asyncio
import json
import random
import re
import time
import uuid
from collections.abc import Iterator
from typing import Any

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from tests.browser import running

from .measuring import print_table

USERS, SECONDS, INTERVAL = 30, 15, 0.5
LONG_JOB = "view=radius&data=breast_cancer&radius.rule=coverage"


class User:
    async def join(self, url: str, query: str) -> "User":
        page = await AsyncHTTPClient().fetch(f"{url}/?{query}", request_timeout=120)
        token = re.findall(r'"token":\s*"([^"]+)"', page.body.decode())[0]
        address = url.replace("http", "ws") + "/ws"
        self.socket = await websocket_connect(address, subprotocols=["bokeh", token])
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
            eps = f"{random.randrange(101, 300, 2) / 1000}"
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


async def lesson(url: str, size: int, data: str, bystander: str = "") -> list[float]:
    users = [await User().join(url, f"data={data}") for _ in range(size)]
    await asyncio.gather(*(user.slide(2) for user in users))
    others = [await User().join(url, bystander)] if bystander else []
    waits = await asyncio.gather(*(user.slide(SECONDS) for user in users))
    for user in users + others:
        user.socket.close()
    return [wait for own in waits for wait in own]


async def main() -> None:
    with running("-m", "wdro_explorer", "--port", "{port}", "--no-browser") as server:
        process, rows, memory = psutil.Process(server.pid), [], []
        for data in ("clouds", "crowd"):
            alone = np.percentile(await lesson(server.url, 1, data), 95)
            together = np.percentile(await lesson(server.url, USERS, data), 95)
            rows.append((f"{USERS} users on {data}", together, alone))
            peak = process.memory_info().rss
            await asyncio.sleep(45)  # Bokeh ends a session up to 32 s after its socket closes
            memory.append(
                f"{peak / 1e6:.0f} MB in class, {process.memory_info().rss / 1e6:.0f} MB after"
            )
        beside = np.percentile(await lesson(server.url, 1, "crowd", LONG_JOB), 95)
        rows.append(("One user on crowd, beside a long job", beside, alone))
    print_table(
        ("95th percentile wait", "ms", "One user alone, ms", "Ratio"),
        ((name, f"{a:.0f}", f"{b:.0f}", f"{a / b:.2f}") for name, a, b in rows),
    )
    print("\nMemory of two classes in a row:", "; then ".join(memory))


if __name__ == "__main__":
    asyncio.run(main())
